"""k-means, and the scores that judge its clusters.

- Chapter 4: `lloyd`, with the first two functions of `distances` and `seeding.random_start`.
- Chapter 5: `silhouette`, `choosing`, `gap`, `evidence` and `agreement`.
- Chapter 11: `seeding`, `search`, `hartigan` and the other `distances`.

`kmeans` joins chapters 4 and 11 in one estimator.
"""
