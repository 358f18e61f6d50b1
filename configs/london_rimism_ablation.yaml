description: RIM-ISM on the strict London protocol, with each stage switched off in turn
protocol: london_strict
methods:
  rim-ism:
  no-symmetry: {method: rim-ism, align: {fill: false}}
  # Pose serves only the correction, and the correction needs landmarks.
  no-pose-or-correction: {method: rim-ism, align: {mode: affine, points: landmarks}}
  no-landmarks: {method: rim-ism, align: {mode: affine, points: detector}}
  no-shading-removal: {method: rim-ism, feature: {shading: 0}}
  no-subspaces:
    method: nearest
    align: {mode: frontal, size: 96}
    feature: {name: fine-sift, keypoint_size: 2, fold: false}
