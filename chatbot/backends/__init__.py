"""The engines that write replies, behind one protocol."""
