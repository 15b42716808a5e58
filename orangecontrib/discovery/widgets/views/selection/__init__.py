"""The pictures of Feature Search."""
