description: Duan & Tan, Fig. 5, accuracy against dimensions
protocol: feret_b
align: {mode: affine, size: 100}
feature: {name: sift, block: 5, keypoint_size: 4}
dims: [100, 200, 300, 400, 500]
alpha: 1e-4
methods:
  pca:
  whitened-pca:
  subtraction:
