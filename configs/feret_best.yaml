description: Our method on FERET, beside Duan & Tan's and LDA
protocol: feret_b
align: {mode: affine, size: 100}
feature: {name: sift, block: 5, keypoint_size: 4}
methods:
  subtraction: {dims: 500, alpha: 1e-4}
  lda: {dims: 500}
  within-whitening:
