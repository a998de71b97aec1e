//! The pool of learning threads.
