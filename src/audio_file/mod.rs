//! Audio files, read and written with their metadata.
