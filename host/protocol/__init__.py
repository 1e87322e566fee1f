"""The wire protocol between the host and the signer firmware."""
