description: Our method on Multi-PIE, beside Duan & Tan's and LDA
protocol: multipie_seven
align: {mode: affine, size: 100}
feature: {name: sift, block: 5, keypoint_size: 4}
methods:
  subtraction: {dims: 1000, alpha: 1e-5}
  lda: {dims: 1000}
  within-whitening:
