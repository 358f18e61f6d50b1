description: Our method on LFW-a, from the same 32 x 32 crops as Duan & Tan's
protocol: lfwa_rounds
align: &crop {mode: centre, box: 120, size: 32}
feature: {name: lpq, block: 4, window: 5}
methods:
  subtraction: {dims: 100, alpha: 1e-1, neighbours: 8, ties: lowest-label}
  lda: {dims: 300}
  within-whitening: {align: *crop}
