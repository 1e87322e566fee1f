"""Tables of the instructions and engine commands, their generators and their semantics."""
