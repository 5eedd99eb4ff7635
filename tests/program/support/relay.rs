//! An engine behind a script that does something more before each search.

use super::common::Lab;
use super::mock::write_script;

/// Some milliseconds of the shell's work, which is many times a short search.
pub const WORK: &str = "i=0; while [ $i -lt 1500 ]; do i=$((i+1)); done";

/// Gives its tokens. `before_go` may change the command in `$line`. The script adds a spin option
/// `Work`, whose value is in `$work`.
pub fn behind_relay(lab: &Lab, name: &str, before_go: &str, engine: &str) -> String {
    let script = format!(
        "exec 3>&1; work=1
        while read -r line; do
            case $line in
                uci) echo 'option name Work type spin default 1 min 1 max 16' >&3;;
                'setoption name Work value '*) work=${{line##* }}; continue;;
                go*) {before_go};;
            esac
            echo \"$line\"; [ \"$line\" = quit ] && break
        done | {engine}"
    );
    write_script(lab, name, &script);
    format!("cmd=./{name}")
}
