//! Cargo wants a target, even to build only its dependencies.
