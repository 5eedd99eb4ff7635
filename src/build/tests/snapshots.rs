//! A snapshot is what `git commit -a` would commit.

use proptest::prelude::*;
use proptest::sample::select;

use super::{FINGERPRINT, Repos};
use crate::input::seeded;

const PATHS: [&str; 7] = ["a", "b", "d", "d/e", "x.o", "'new é'", ".env"];
/// Each may fail, as for a file that is not there. `$3` is a text that no other step writes.
const STEPS: [&str; 15] = [
    "mkdir -p \"$(dirname \"$1\")\"; echo $3 > \"$1\"",
    "echo $3 >> \"$1\"",
    "echo $3 > \"$1\"; git add -f \"$1\"",
    "echo $3 > \"$1\"; git add -N \"$1\"",
    "rm -r \"$1\"",
    "mv \"$1\" \"$2\"",
    "chmod +x \"$1\"",
    "rm -r \"$1\"; ln -s $3 \"$1\"",
    "git mv \"$1\" \"$2\"",
    "git add \"$1\"",
    "git add -A",
    "git rm -r --cached \"$1\"",
    "git reset \"$1\"",
    "git update-index --assume-unchanged \"$1\"",
    "git commit -m $3",
];

proptest! {
    #![proptest_config(seeded(48))]
    #[test]
    #[cfg_attr(not(has_git), ignore = "needs git")]
    fn after_any_edits_its_tree_is_the_one_that_git_would_commit(
        steps in prop::collection::vec((select(&STEPS), select(&PATHS), select(&PATHS)), 1..20),
    ) {
        let mut script = "echo '*.o' > .gitignore; commit ignore; set +e\n".to_owned();
        for (number, (step, one, other)) in steps.iter().enumerate() {
            script += &format!("set -- {one} {other} text{number}; {step}\n");
        }
        let repos = Repos::new(&(script + "true"));
        let repo = repos.open("repo");
        let tree = format!("{}^{{tree}}", repo.pin(".").unwrap());
        let committed = repos.sh("repo", "git commit -qa --allow-empty -m x; git rev-parse HEAD:");
        prop_assert_eq!(repo.store.git.run(&["rev-parse", &tree]).unwrap(), committed);
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn taking_it_writes_nothing_to_the_repository() {
    let repos = Repos::new(
        "echo stashed > a; git stash -q; git config core.splitIndex true
         echo staged > a; git add a; rm b; echo new > c; git add -N c; echo secret > d; mkdir src",
    );
    let before = repos.sh("repo", FINGERPRINT);
    assert_eq!(
        repos.seen("repo/src", ".", "cat *; git log -1 --format=%s HEAD~"),
        "staged new first"
    );
    assert_eq!(repos.sh("repo", FINGERPRINT), before);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn its_hash_depends_only_on_head_and_the_files() {
    let repos = Repos::new("git clone -q . ../twin; cd ../twin; git config user.name other");
    assert_eq!(repos.open("repo").pin(".").unwrap(), repos.sh("repo", "git rev-parse HEAD"));
    repos.sh(".", "echo 1 > repo/b; echo 1 > twin/b");
    let first = repos.open("repo").pin(".").unwrap();
    assert_eq!(repos.open("twin").pin(".").unwrap(), first);
    repos.sh(".", "echo 2 > repo/b; touch -r twin/b repo/b");
    assert_ne!(repos.open("repo").pin(".").unwrap(), first);
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn it_is_taken_of_a_sparse_checkout_a_conflict_and_a_repository_with_no_commit() {
    let repos = Repos::new(
        "mkdir far; echo far > far/x; commit far; git checkout -qb side; echo side > b; commit side
         git checkout -q main; echo main > b; commit main
         git worktree add -q --detach inner; cd inner; git sparse-checkout set --sparse-index near
         echo edit > a; cd ..; git merge -q side || true; echo mended > b
         cd ..; new fresh; echo fresh > a; git add a",
    );
    assert_eq!(repos.seen("repo/inner", ".", "cat a far/x"), "edit far");
    assert_eq!(repos.seen("repo", ".", "ls; cat b"), "a b far mended");
    assert_eq!(repos.seen("fresh", ".", "cat a"), "fresh");
}
