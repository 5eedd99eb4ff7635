//! The `srun` line that starts a worker, and what Slurm's variables say. The source is srun(1).

use std::env;

use anyhow::{Context, Result};

/// A cluster's nodes share their files, so this very program serves as each of `workers` workers.
pub fn worker_command(workers: usize, user_options: &[String]) -> Result<String> {
    which::which("srun").ok().context("--slurm needs Slurm's srun, which is not on PATH")?;
    let program = env::current_exe().context("cannot find this program's own path")?;
    let mut options = Vec::new();
    for text in user_options {
        options.extend(shell_words::split(text).with_context(|| format!("--srun {text}"))?);
    }
    let mut words = vec!["srun".to_owned(), "--job-name=plylab".into()];
    words.extend(step_options(workers, &options, &|name| env::var(name).ok()));
    words.extend(options);
    // Last, so that they win: two tasks would share one stream.
    let last = ["--nodes=1", "--ntasks=1", &program.to_string_lossy(), "worker"];
    words.extend(last.map(String::from));
    Ok(shell_words::join(words))
}

/// Whether this process runs on a node of a Slurm job, as a batch script does.
pub fn is_on_allocated_node() -> bool {
    ["SLURM_JOB_ID", "SLURMD_NODENAME"].iter().all(|name| env::var_os(name).is_some())
}

/// The cores that Slurm has granted this task. Not every cluster confines a task to them.
pub fn granted_cores() -> Option<usize> {
    let cores = |name| env::var(name).ok()?.parse().ok();
    cores("SLURM_CPUS_PER_TASK").or_else(|| cores("SLURM_CPUS_ON_NODE"))
}

/// Inside an allocation, what lets `steps` steps run side by side. By default the first would take
/// all the cores and memory of its node, and the others would wait for it. These options come
/// before the user's, which win.
fn step_options(
    steps: usize,
    user_options: &[String],
    variable: &dyn Fn(&str) -> Option<String>,
) -> Vec<String> {
    if variable("SLURM_JOB_ID").is_none() {
        return Vec::new();
    }
    let mut options = vec!["--exact".to_owned()];
    // srun does not inherit the --cpus-per-task of salloc or sbatch.
    let asked = variable("SLURM_CPUS_PER_TASK").and_then(|cores| cores.parse().ok());
    let fitting = variable("SLURM_JOB_CPUS_PER_NODE").and_then(|list| equal_share(&list, steps));
    if let Some(cores) = asked.into_iter().chain(fitting).min()
        && variable("SRUN_CPUS_PER_TASK").is_none()
    {
        options.push(format!("--cpus-per-task={cores}"));
    }
    // With 0 a step may use the job's memory and reserves none. srun takes only one --mem option.
    let is_memory = |word: &String| word.starts_with("--mem") && !word.starts_with("--mem-bind");
    if variable("SLURM_MEM_PER_NODE").is_some() && !user_options.iter().any(is_memory) {
        options.push("--mem=0".into());
    }
    options
}

/// The most cores that each of `steps` steps can have on nodes such as `72(x2),36`.
fn equal_share(cores_per_node: &str, steps: usize) -> Option<usize> {
    let read = |group: &str| -> Option<(u16, u16)> {
        let (cores, nodes) = group.trim_end_matches(')').split_once("(x").unwrap_or((group, "1"));
        Some((cores.parse().ok()?, nodes.parse().ok()?))
    };
    let groups: Vec<_> = cores_per_node.split(',').map(read).collect::<Option<_>>()?;
    let room = |share: u16| -> usize {
        groups.iter().map(|&(cores, nodes)| usize::from(cores / share) * usize::from(nodes)).sum()
    };
    let largest = groups.iter().map(|&(cores, _)| cores).max()?;
    Some((1..=largest).rfind(|&share| room(share) >= steps).unwrap_or(1).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{damaged, seeded};

    fn four_steps(variables: &str, user_option: &str) -> String {
        let variable = |name: &str| {
            let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
            pairs.find(|(key, _)| *key == name).map(|(_, value)| value.to_owned())
        };
        step_options(4, &[user_option.into()], &variable).join(" ")
    }

    #[test]
    fn steps_share_out_the_cores_of_their_allocation() {
        assert_eq!(four_steps("SLURM_CPUS_PER_TASK=8", ""), "", "jobs of their own");
        for (variables, cores) in [
            ("SLURM_JOB_CPUS_PER_NODE=64", 16),
            ("SLURM_JOB_CPUS_PER_NODE=72(x2),36", 36),
            ("SLURM_JOB_CPUS_PER_NODE=1(x2)", 1),
            ("SLURM_CPUS_PER_TASK=8", 8),
            ("SLURM_CPUS_PER_TASK=8 SLURM_JOB_CPUS_PER_NODE=64", 8),
            ("SLURM_CPUS_PER_TASK=16 SLURM_JOB_CPUS_PER_NODE=16", 4),
        ] {
            let options = four_steps(&format!("SLURM_JOB_ID=7 {variables}"), "");
            assert_eq!(options, format!("--exact --cpus-per-task={cores}"), "{variables}");
        }
    }

    #[test]
    fn steps_share_the_memory_unless_the_user_gives_each_its_own() {
        let variables = "SLURM_JOB_ID=7 SLURM_MEM_PER_NODE=8000";
        assert_eq!(four_steps(variables, "--time=5"), "--exact --mem=0");
        assert_eq!(four_steps(variables, "--mem-per-cpu=1G"), "--exact");
    }

    proptest::proptest! {
        #![proptest_config(seeded(256))]
        #[test]
        fn a_damaged_list_of_nodes_never_gives_a_step_no_core(list in damaged("72(x2),36")) {
            assert_ne!(equal_share(&list, 4), Some(0));
        }
    }
}
