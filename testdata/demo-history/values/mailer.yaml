# The relay drops larger batches.
batchSize: 20
