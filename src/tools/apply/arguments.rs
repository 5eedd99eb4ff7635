//! Which argument of a call such as `TUNE(Name, 50, 0, 200)` is the value, and which its range.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use anyhow::{Result, bail};

use super::literal::Literal;

/// The places of the value, the minimum and the maximum.
type Order = [usize; 3];
const VALUE_FIRST: Order = [0, 1, 2];
const ORDERS: [Order; 3] = [VALUE_FIRST, [1, 0, 2], [2, 0, 1]];

/// A value, a minimum and a maximum, in the order that `callee` takes them.
#[derive(Debug, PartialEq)]
pub struct Arguments {
    pub callee: String,
    pub literals: [Literal; 3],
    /// The numbers after those, such as a step or a scale.
    pub later: Vec<f64>,
}

impl Arguments {
    fn range(&self, order: Order) -> Option<RangeInclusive<f64>> {
        let [value, min, max] = order.map(|place| self.literals[place].value.as_number());
        Some(min?..=max?).filter(|range| value.is_some_and(|value| range.contains(&value)))
    }

    fn fitting_orders(&self) -> Vec<Order> {
        ORDERS.into_iter().filter(|&order| self.range(order).is_some()).collect()
    }
}

/// For each callee, the orders that fit all of its calls.
#[derive(Default)]
pub struct ArgumentOrders<'a>(HashMap<&'a str, Vec<Order>>);

impl<'a> ArgumentOrders<'a> {
    pub fn learn(&mut self, call: &'a Arguments) {
        let fitting = call.fitting_orders();
        if !fitting.is_empty() {
            let orders = self.0.entry(&call.callee).or_insert_with(|| ORDERS.into());
            orders.retain(|order| fitting.contains(order));
        }
    }

    pub fn value_and_range(
        &self,
        call: &'a Arguments,
    ) -> Result<(&'a Literal, Option<RangeInclusive<f64>>)> {
        let shared = self.0.get(call.callee.as_str()).map_or(&[][..], Vec::as_slice);
        let order = match (&call.fitting_orders()[..], shared) {
            ([], _) => {
                bail!("none of its numbers lies between a minimum and a maximum; edit it by hand")
            }
            (&[order], _) | (_, &[order]) => order,
            (_, [VALUE_FIRST, ..]) => VALUE_FIRST,
            _ => bail!("more than one of its numbers could be the value; edit it by hand"),
        };
        Ok((&call.literals[order[0]], call.range(order)))
    }
}
