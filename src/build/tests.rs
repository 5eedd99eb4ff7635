//! Snapshots, merges and checkouts of real repositories.

mod snapshots;

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use super::*;
use crate::control::Cancelled;
use crate::process::shell;

const PRELUDE: &str = "set -e
    git() { command git -c commit.gpgSign=false -c user.name=a -c user.email=a@example.invalid -c protocol.file.allow=always \"$@\"; }
    commit() { git add -A; git commit -q --allow-empty -m \"$1\"; }
    new() { git init -q -b main \"$1\"; cd \"$1\"; }
";
/// Every file under the folder, with its time and content. Git touches a split index to read it.
const FINGERPRINT: &str =
    "find . -type f ! -name 'sharedindex*' -exec ls -l --full-time {} + -exec cksum {} + | sort";

struct Repos(TempDir);

impl Repos {
    /// `script` goes on in a repository `repo` that has one commit.
    fn new(script: &str) -> Self {
        let repos = Self(tempfile::tempdir().unwrap());
        repos.sh(".", &format!("new repo; seq 9 > a; echo b > b; commit first\n{script}"));
        repos
    }

    #[track_caller]
    fn sh(&self, folder: &str, script: &str) -> String {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{PRELUDE}{script}")]).current_dir(self.0.path().join(folder));
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    fn open(&self, folder: &str) -> Repo {
        let top = self.0.path();
        Repo::open_with(&top.join(folder), &top.join("stores"), &Control::default()).unwrap()
    }

    /// What `script` prints in a checkout of `name`.
    #[track_caller]
    fn seen(&self, folder: &str, name: &str, script: &str) -> String {
        let repo = self.open(folder);
        self.sh(".", "rm -rf checkout");
        repo.check_out(&repo.pin(name).unwrap(), &self.0.path().join("checkout")).unwrap();
        self.sh("checkout", script).split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_pinned_commit_outlives_its_branch_and_a_move_of_the_repository() {
    let repos = Repos::new("git checkout -qb patch; echo patch > b; commit patch; echo edit > a");
    let [patch, snapshot] = ["patch", "."].map(|name| repos.open("repo").pin(name).unwrap());
    repos.sh(
        "repo",
        &format!(
            "git checkout -qf main; git branch -qD patch; git reflog expire --expire=all --all
             git gc -q --prune=now; ! git cat-file -e {patch}"
        ),
    );
    assert_eq!(repos.seen("repo", &patch[..10], "cat b"), "patch");
    repos.sh(".", "mv repo moved");
    assert_eq!(repos.seen("moved", &snapshot, "cat a b"), "edit patch");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn changes_merge_to_a_repeatable_commit_or_name_the_files_in_conflict() {
    let repos = Repos::new(
        "change() { git checkout -qb $1 main; sed -i $2 a; commit $1; }
         change top 1s/1/top/; change end 9s/9/end/; change rival 1s/1/rival/
         git checkout -q main; echo later > b; commit later; git clone -q . ../twin",
    );
    let pins = |repo: &Repo| ["main", "top", "end", "rival"].map(|name| repo.pin(name).unwrap());
    let (repo, twin) = (repos.open("repo"), repos.open("twin"));
    let [main, top, end, rival] = pins(&repo);
    let merged = repo.merge(&main, &[&top, &end]).unwrap();
    assert_eq!(repos.seen("repo", &merged, "cat a b"), "top 2 3 4 5 6 7 8 end later");
    assert_eq!(twin.merge(&main, &pins(&twin)[1..3]).unwrap(), merged);
    assert_eq!(repo.merge(&main, &[&merged]).unwrap(), merged);
    assert_eq!(repo.merge(&merged, &[&top]).unwrap(), merged);

    let conflict =
        repo.merge(&main, &[top, end, rival]).unwrap_err().downcast::<Conflict>().unwrap();
    assert_eq!(conflict.to_string(), "the merge conflicts in a");
    let diff = repo.diff(&main, &merged).unwrap();
    assert!(diff.text.contains("-1\n+top\n") && diff.files == 1 && !diff.is_cut, "{diff:?}");
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_merge_follows_the_users_attributes_and_drivers() {
    for (setup, expected) in [
        ("echo 'b merge=union' > .gitattributes", "b main side"),
        ("echo 'b merge=union' > .git/info/attributes", "b main side"),
        ("echo 'b merge=ours' > .gitattributes; git config merge.ours.driver true", "b main"),
    ] {
        let repos = Repos::new(&format!(
            "mkdir -p .git/info; {setup}; commit setup; git checkout -qb side; echo side >> b
             commit side; git checkout -q main; echo main >> b; commit main"
        ));
        let (repo, before) = (repos.open("repo"), repos.sh("repo", FINGERPRINT));
        let merged = repo.merge(&repo.pin("main").unwrap(), &[repo.pin("side").unwrap()]).unwrap();
        assert_eq!(repos.seen("repo", &merged, "cat b"), expected, "{setup}");
        assert_eq!(repos.sh("repo", FINGERPRINT), before);
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_checkout_has_the_line_ends_and_filters_of_the_users_own() {
    for (setup, expected) in [
        ("git config core.autocrlf true", "b \\r \\n"),
        ("git config core.eol crlf; echo 'b text' > .git/info/attributes", "b \\r \\n"),
        (
            "git config filter.up.smudge 'tr b B'; echo 'b filter=up' > .git/info/attributes",
            "B \\n",
        ),
    ] {
        let repos = Repos::new(&format!("mkdir -p .git/info; {setup}"));
        assert_eq!(repos.seen("repo", "main", "od -An -c b"), expected, "{setup}");
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn the_main_branch_is_found_under_any_name_from_a_feature_branch() {
    for (name, after) in [
        ("trunk", ""),
        ("stable", "git checkout -q stable; commit later; git checkout -q feature"),
        ("stable", "git reflog expire --expire=all --all"),
        ("stable", "git branch master; git config init.defaultBranch stable"),
        (
            "stable",
            "git checkout -q stable; git clone -q -o up . ../c; cd ../c; git checkout -q feature",
        ),
    ] {
        let repos = Repos::new(&format!(
            "git config init.defaultBranch none; git branch -m {name}; git checkout -qb a
             commit a; git checkout -qb feature; commit feature; {after}"
        ));
        let folder = if after.contains("clone") { "c" } else { "repo" };
        assert_eq!(repos.open(folder).main_branch().unwrap().as_deref(), Some(name), "{after}");
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn the_log_gives_first_parents_the_last_bench_and_a_bounded_diff() {
    let repos = Repos::new(
        "git tag start; git checkout -qb side; commit 'Bench: 2,000'; git checkout -q main
         commit 'Bench: 1000'; git merge -q --no-ff side -m merge; seq 99999 > a; commit large",
    );
    let repo = repos.open("repo");
    let [start, side, main] = ["start", "side", "main"].map(|name| repo.pin(name).unwrap());
    let line = repo.first_parents(&start, &main).unwrap();
    let subjects: Vec<_> = line.iter().map(|commit| &commit.subject).collect();
    assert_eq!(subjects, ["first", "Bench: 1000", "merge", "large"]);
    assert!(
        repo.first_parents(&side, &main).is_err() && repo.first_parents(&main, &start).is_err()
    );
    assert_eq!(repo.last_bench(&main).unwrap(), Some(2000));
    assert_eq!(repo.last_bench(&start).unwrap(), None);
    let diff = repo.diff(&start, &main).unwrap();
    assert!(diff.is_cut && diff.text.len() <= 256 << 10 && diff.text.ends_with('\n'));
    assert_eq!(repo.branch().unwrap().as_deref(), Some("main"));
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn a_partial_or_shallow_clone_gives_a_branch_that_only_its_remote_has() {
    let repos = Repos::new(
        "git tag -a v1 -m v1; mkdir d; echo 0 > d/x; commit fork; git checkout -qb patch
         sed -i 1s/1/patch/ a; echo 1 > d/x; commit patch; git checkout -q main; sed -i 9s/9/main/ a
         commit main; git config uploadpack.allowFilter true; cd ..
         git clone -q --filter=blob:none file://$PWD/repo blobless
         git clone -q --filter=tree:0 -o upstream file://$PWD/repo treeless
         git clone -q --depth 1 --no-single-branch file://$PWD/repo shallow",
    );
    let merge = |clone: &str| {
        let repo = repos.open(clone);
        repo.merge(&repo.pin("main").unwrap(), &[repo.pin("patch").unwrap()])
    };
    assert_eq!(repos.seen("shallow", "patch", "cat d/x; git log --format=%s"), "1 patch");
    assert!(merge("shallow").unwrap_err().to_string().contains("--unshallow"));
    repos.sh("shallow", "git fetch -q --unshallow");
    for clone in ["blobless", "treeless", "shallow"] {
        let merged = merge(clone).unwrap();
        let seen = repos.seen(clone, &merged, "cat a d/x; git describe --dirty --abbrev=0");
        assert_eq!(seen, "patch 2 3 4 5 6 7 8 main 1 v1", "{clone}");
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn submodules_come_from_the_users_clone_or_else_from_their_address() {
    let repos = Repos::new(
        "cd ..; (new deep; echo deep > x; commit deep)
         (new lib; echo pushed > x; git submodule -q add ../deep deep; commit lib)
         cd repo; git submodule -q add ../lib 'the lib'; commit lib; git clone -q $PWD ../plain
         git checkout -qb patch; (cd 'the lib'; echo unpushed > x; commit local); commit patch
         git clone -q $PWD ../lacking",
    );
    let show = "cat the*/x the*/deep/x; git status --porcelain";
    assert_eq!(repos.seen("plain", "main", show), "pushed deep");
    assert_eq!(repos.seen("lacking", "patch", "ls 'the lib'; cat b"), "b", "it is not initialised");
    repos.sh("lacking", "git checkout -q origin/main; git submodule -q update --init");
    let error = format!("{:#}", repos.open("lacking").pin("patch").unwrap_err());
    assert!(error.contains("submodule the lib") && error.contains("push it"), "{error}");

    repos.sh("repo", "rm -rf ../lib; echo edited > 'the lib/x'; echo new > 'the lib/y'");
    let before = repos.sh("repo", FINGERPRINT);
    assert_eq!(repos.seen("repo", ".", &format!("{show}; ls the*")), "edited deep deep x");
    assert_eq!(repos.sh("repo", FINGERPRINT), before);
    repos.sh("repo", "git submodule -q deinit -f --all; rm -r 'the lib' ../stores");
    assert_eq!(repos.seen("repo", "patch", show), "unpushed deep");
}

#[test]
#[ignore = "needs git and git-lfs"]
fn lfs_files_come_from_the_users_clone_the_server_or_the_working_tree() {
    let repos = Repos::new(
        "git lfs install --local > /dev/null; git lfs track '*.nnue' > /dev/null
         echo old > a.nnue; commit net; echo newer > a.nnue; commit net
         GIT_LFS_SKIP_SMUDGE=1 git clone -q file://$PWD ../clone; echo uncommitted > a.nnue",
    );
    let show = "cat a.nnue; git status --porcelain";
    let before = repos.sh("repo", FINGERPRINT);
    assert_eq!(repos.seen("repo", "main~", show), "old");
    assert_eq!(repos.seen("repo", ".", show), "uncommitted");
    assert_eq!(repos.sh("repo", FINGERPRINT), before);
    assert_eq!(repos.seen("clone", ".", show), "newer");
    repos.sh("repo", "rm -r .git/lfs");
    assert_eq!(repos.seen("clone", "main~", "ls"), "a b", "the clone too has only a pointer");
    repos.sh("clone", "echo newer > a.nnue");
    assert!(format!("{:#}", repos.open("clone").pin("main~").unwrap_err()).contains("a.nnue"));
}

#[test]
fn a_build_has_a_low_priority_and_ends_with_its_children_when_cancelled() {
    let (repos, control) = (Repos(tempfile::tempdir().unwrap()), Control::default());
    let (dir, line) = (repos.0.path(), "mkfifo pipe; sleep 600 > pipe & nice; wait");
    std::thread::scope(|scope| {
        let build =
            scope.spawn(|| compile::run_logged(&mut shell(line), dir, &dir.join("log"), &control));
        let printed = || fs::read_to_string(dir.join("log")).ok()?.trim().parse::<i32>().ok();
        let niceness = std::iter::repeat_with(printed).flatten().next().unwrap();
        let pipe = File::open(dir.join("pipe")).unwrap();
        control.cancel.set();
        assert!(build.join().unwrap().unwrap_err().is::<Cancelled>());
        // The pipe ends only when the child that holds it has gone.
        assert_eq!(std::io::read_to_string(pipe).unwrap(), "");
        assert_eq!(niceness, (repos.sh(".", "nice").parse::<i32>().unwrap() + 10).min(19));
    });
}
