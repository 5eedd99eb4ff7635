//! Trains the network on played games, by AdamW on the squared error in expected points.
//!
//! The network learns what the classical evaluation misses, and not the whole value of a position,
//! which would take far more games.

mod samples;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::boxed;
use super::cpu::Cpu;
use super::eval::network::{
    BIAS_ROW, HIDDEN, HIDDEN_ONE, MAX_WEIGHT, OUTPUT_ONE, OUTPUT_ROWS, ROWS, output_row,
};
use samples::logistic;
pub use samples::{Labeller, TrainingPosition};

const BATCH: usize = 4096;
/// Adam's first learning rate, which falls evenly to zero, and its two betas.
const LEARNING_RATE: f32 = 0.002;
const BETAS: (f32, f32) = (0.9, 0.999);
/// Keeps the weights of rare inputs from following noise.
const WEIGHT_DECAY: f32 = 0.5;
const LANES: usize = 8;

type Rows = Box<[[f32; HIDDEN]; ROWS]>;

pub struct Trainer {
    weights: Rows,
    gradient: Rows,
    /// Adam's running means of the gradient and of its square.
    moments: [Rows; 2],
    steps_done: usize,
    steps: usize,
    random: Pcg64,
    cpu: Cpu,
}

impl Trainer {
    /// For so many passes over so many positions. Its first network adds nothing.
    pub fn new(epochs: u32, positions: usize) -> Self {
        let zeros = || boxed([0.0; HIDDEN]);
        let (mut weights, mut random): (Rows, _) = (zeros(), Pcg64::seed_from_u64(1));
        weights[..BIAS_ROW].as_flattened_mut().fill_with(|| random.random_range(-0.05..0.05));
        weights[BIAS_ROW].fill(0.2);
        Self {
            weights,
            gradient: zeros(),
            moments: [zeros(), zeros()],
            steps_done: 0,
            steps: epochs as usize * positions.div_ceil(BATCH),
            random,
            cpu: Cpu::detect(),
        }
    }

    /// One pass over the positions, in a new order.
    pub fn epoch(&mut self, positions: &mut [TrainingPosition]) {
        positions.shuffle(&mut self.random);
        for batch in positions.chunks(BATCH) {
            self.cpu.run(
                #[inline(always)]
                || {
                    for position in batch {
                        self.add_gradient(position);
                    }
                    self.step();
                },
            );
        }
    }

    /// The mean squared difference between expected points and targets.
    pub fn error(&self, positions: &[TrainingPosition]) -> f64 {
        let miss = |position: &TrainingPosition| {
            let output = self.output(position, &self.hidden(position));
            f64::from(logistic(position.classical + output) - position.target).powi(2)
        };
        positions.iter().map(miss).sum::<f64>() / positions.len().max(1) as f64
    }

    /// The bytes of `src/engine/eval/network.bin` with these weights.
    pub fn file(&self) -> Vec<u8> {
        let rows = self.weights.iter().enumerate().flat_map(|(at, row)| {
            let one = f32::from(if at < OUTPUT_ROWS { HIDDEN_ONE } else { OUTPUT_ONE });
            row.map(|weight| (weight * one).round() as i16)
        });
        rows.flat_map(i16::to_le_bytes).collect()
    }

    /// The clipped hidden values of the side to move, and of the other.
    #[inline(always)]
    fn hidden(&self, position: &TrainingPosition) -> [[f32; HIDDEN]; 2] {
        let mut both = [[0.0; HIDDEN]; 2];
        for (hidden, perspective) in both.iter_mut().zip(position.perspectives) {
            let mut sums = self.weights[BIAS_ROW];
            for &input in &position.inputs {
                add(&mut sums, &self.weights[perspective.sees(input)]);
            }
            hidden.iter_mut().zip(sums).for_each(|(value, sum)| *value = sum.clamp(0.0, 1.0));
        }
        both
    }

    /// Summed in lanes, which lets the compiler use vectors and still fixes the order.
    #[inline(always)]
    fn output(&self, position: &TrainingPosition, hidden: &[[f32; HIDDEN]; 2]) -> f32 {
        let weights = self.weights[output_row(position.inputs.len())..][..2].as_flattened();
        let values = hidden.as_flattened().as_chunks::<LANES>().0;
        let mut sums = [0.0; LANES];
        for (values, weights) in values.iter().zip(weights.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                sums[lane] += values[lane] * values[lane] * weights[lane];
            }
        }
        sums.iter().sum()
    }

    #[inline(always)]
    fn add_gradient(&mut self, position: &TrainingPosition) {
        let hidden = self.hidden(position);
        let expected = logistic(position.classical + self.output(position, &hidden));
        let output_gradient = (expected - position.target) * expected * (1.0 - expected);
        for (side, values) in hidden.iter().enumerate() {
            let row = output_row(position.inputs.len()) + side;
            let (mut of_hidden, weights) = ([0.0; HIDDEN], &self.weights[row]);
            for (at, of_output) in self.gradient[row].iter_mut().enumerate() {
                *of_output += output_gradient * values[at] * values[at];
                let unclipped = if values[at] < 1.0 { values[at] } else { 0.0 };
                of_hidden[at] = 2.0 * output_gradient * unclipped * weights[at];
            }
            add(&mut self.gradient[BIAS_ROW], &of_hidden);
            for &input in &position.inputs {
                add(&mut self.gradient[position.perspectives[side].sees(input)], &of_hidden);
            }
        }
    }

    #[inline(always)]
    fn step(&mut self) {
        let learning_rate =
            LEARNING_RATE * (1.0 - self.steps_done as f32 / self.steps as f32).max(0.0);
        self.steps_done += 1;
        let bias_correction = (1.0 - libm::powf(BETAS.1, self.steps_done as f32)).sqrt();
        let [means, squares] = self.moments.each_mut().map(|rows| rows.as_flattened_mut());
        let gradients =
            self.gradient.as_flattened_mut().iter_mut().zip(means.iter_mut().zip(squares));
        for (weight, (gradient, (mean, square))) in
            self.weights.as_flattened_mut().iter_mut().zip(gradients)
        {
            // The tiny terms keep the means of unused inputs from becoming subnormal, which is slow.
            *mean = BETAS.0 * *mean + (1.0 - BETAS.0) * *gradient + 1e-20;
            *square = BETAS.1 * *square + (1.0 - BETAS.1) * *gradient * *gradient + 1e-14;
            let change = bias_correction * *mean / square.sqrt() + WEIGHT_DECAY * *weight;
            *weight = (*weight - learning_rate * change).clamp(-MAX_WEIGHT, MAX_WEIGHT);
            *gradient = 0.0;
        }
    }
}

#[inline]
fn add(sums: &mut [f32; HIDDEN], row: &[f32; HIDDEN]) {
    sums.iter_mut().zip(row).for_each(|(sum, more)| *sum += more);
}

#[cfg(test)]
mod tests;
