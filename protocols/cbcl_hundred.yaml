description: MIT-CBCL. Ten images a person, in ten folds of 90 and 10 images, over 20 seeded draws
database: cbcl
expect: {people: 10, images: 2000}
split: {kind: k-fold, folds: 10, images_per_person: 10, rounds: 20}
