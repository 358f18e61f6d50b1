description: Duan & Tan, Table 1 and Fig. 4, with SIFT
protocol: feret_b
align: {mode: affine, size: 100}
feature: {name: sift, block: 5, keypoint_size: 4}
dims: 500
alpha: 1e-4
methods:
  pca:
  whitened-pca:
  subtraction:
