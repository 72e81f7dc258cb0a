"""The recipe for the weights in `pragmatics/weights`. Each file gathers one adapter's examples."""
