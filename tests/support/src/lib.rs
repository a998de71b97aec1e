//! Signals and measures shared by the tests.
