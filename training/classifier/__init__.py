"""Train the classifier of `pragmatics.models.classifier` on labelled texts or dialogues."""
