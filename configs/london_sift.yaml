description: Duan & Tan's method on the London Set, with SIFT
protocol: london_halves
align: {mode: affine, size: 100}
feature: {name: sift, block: 5, keypoint_size: 4}
dims: 200
alpha: 1e-4
methods:
  pca:
  whitened-pca:
  subtraction:
