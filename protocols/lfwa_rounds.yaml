description: LFW-a people with 11 to 20 images. In each of ten rounds, 8 random images a person are training set and gallery
database: lfwa
select: {min_images: 11, max_images: 20}
expect: {people: 86, images: 1251}
split: {kind: rounds, rounds: 10, train_images: 8}
