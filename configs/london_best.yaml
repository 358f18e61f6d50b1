description: Our method on the London Set, beside Duan & Tan's and LDA
protocol: london_halves
align: {mode: affine, size: 100, points: landmarks}
feature: {name: sift, block: 5, keypoint_size: 4}
methods:
  subtraction: {dims: 300, alpha: 1e-4}
  lda: {dims: 300}
  within-whitening:
