//! How a signature travels through `.param` space.

#[derive(Debug)]
pub struct Signature;

#[derive(Debug)]
pub enum Opaque {}
