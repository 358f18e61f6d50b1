description: Duan & Tan's method on the London Set, with SIFT
protocol: london_halves
# The landmark model has seen these people. The points and dims were calibrated on this set.
align: {mode: affine, size: 100, points: landmarks}
feature: {name: sift, block: 5, keypoint_size: 4}
dims: 300
alpha: 1e-4
methods:
  pca:
  whitened-pca:
  subtraction:
