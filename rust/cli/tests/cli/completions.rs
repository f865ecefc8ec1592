use crate::Desk;

#[test]
fn every_shell_gets_the_commands_options_and_values() {
    let desk = Desk::new();
    for shell in ["bash", "zsh", "fish", "elvish", "PowerShell"] {
        let script = desk.succeed(&format!("completions {shell}"));
        assert!(["untangle", "max-bones", "memory"].iter().all(|word| script.contains(word)), "{shell}");
    }
    assert_eq!(desk.run("completions csh").status.code(), Some(2));
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_a_convention() {
    let desk = Desk::new();
    desk.put("sinew.bash", desk.succeed("completions bash"));
    let ask = "source ./sinew.bash; COMP_WORDS=(sinew rig --names un); COMP_CWORD=3; _sinew sinew un --names; \
               echo ${COMPREPLY[@]}";
    let output = std::process::Command::new("bash").args(["-c", ask]).current_dir(desk.path("")).output().unwrap();
    assert_eq!(crate::text(&output.stdout), "unity unreal\n");
}
