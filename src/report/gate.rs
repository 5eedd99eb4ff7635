//! The report of `plylab gate`.
