"""What is said about the samples: their sheet, their labels and their covariates."""
