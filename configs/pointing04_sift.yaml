description: Duan & Tan's method on Pointing'04, with SIFT
protocol: pointing04_pans
align: {mode: affine, size: 100}
feature: {name: sift, block: 5, keypoint_size: 4}
dims: 100
alpha: 1e-4
methods:
  pca:
  whitened-pca:
  subtraction:
