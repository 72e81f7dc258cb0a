"""Train the classifier of `pragmatics.classifier` on labelled texts or dialogues."""
