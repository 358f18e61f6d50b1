description: Duan & Tan, Tables 6 and 7, with LPQ
protocol: lfwa_rounds
# The paper leaves the box, the descriptor's size and tied votes open. These were calibrated on Table 6.
align: {mode: centre, box: 120, size: 32}
feature: {name: lpq, block: 4, window: 5}
neighbours: 8
ties: lowest-label
dims: 100
alpha: [1e-1, 1e-2, 1e-4]
methods:
  pca:
  whitened-pca:
  subtraction:
