//! The mean of a stream of numbers, and its standard error.

#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub count: u64,
    sum: f64,
    sum_of_squares: f64,
}

impl Moments {
    pub fn add(&mut self, value: f64) {
        self.count += 1;
        self.sum += value;
        self.sum_of_squares += value * value;
    }

    /// Both are `None` below two numbers.
    pub fn mean_and_error(&self) -> Option<(f64, f64)> {
        let count = Some(self.count).filter(|&count| count >= 2)? as f64;
        let mean = self.sum / count;
        let variance = (self.sum_of_squares - count * mean * mean).max(0.0) / (count - 1.0);
        Some((mean, (variance / count).sqrt()))
    }
}
