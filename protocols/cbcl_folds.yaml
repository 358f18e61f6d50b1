description: MIT-CBCL. Stratified 10-fold cross-validation on all 2,000 test images
database: cbcl
expect: {people: 10, images: 2000}
split: {kind: k-fold, folds: 10}
