"""What differs between two versions of some tools and skills, and whom it breaks."""
