"""What runs keep."""
