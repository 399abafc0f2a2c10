//! Tables of payoffs as spreadsheets save them: each reads as the clean one does, or its error names the cause.

use std::fs;

use pretty_assertions::assert_eq;

use crate::support::{Run, ludex};

/// Runs a command in which `{}` stands for a file with this text.
fn with_table(text: impl AsRef<[u8]>, command: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.csv");
    fs::write(&path, text).unwrap();
    ludex(&command.replace("{}", path.to_str().unwrap()))
}

fn matrix(text: &str) -> Run {
    with_table(text, "matrix '{}'")
}

#[test]
fn pairs_read_alike_however_they_were_saved() {
    for text in [
        ",l,r\nu,\"3, 1\",\"-1/2, 0\"\nd,\"1.5, 2\",\"0, 7\"\n",
        "\u{feff}\"\",\"l\",\"r\"\r\n\"u\",\"3,1\",\"(-0.5, 0)\"\r\n\"d\",\"1.5,2\",\"0,7\"",
        "sep=;\nMy game, 2024;;\n;;\n;l;r\nu;3, 1;-0,5, 0\n;;\nd;1,5, 2;0, 7\n",
        ";;;;\n;Title;;;\n;;l;;r\n;u;\"3; 1\";;\"-0,5; 0\"\n;d;\"1,5; 2\";;\"0; 7\"\n",
        "Year\t2024\n\nrow \\ column\tl\tr\nu\t3, 1\t−1/2, 0\nd\t15e-1, 2\t0, 7\n",
        ",,column,\n,,l,r\nrow,u,3; 1,-1/2; 0\n,d,3/2; 2,0; 7\n",
    ] {
        let run = matrix(text);
        assert_eq!(
            (&*run.errors, &*run.out),
            ("", "row \\ column  l       r\nu             3, 1    -1/2, 0\nd             3/2, 2  0, 7\n"),
            "{text}"
        );
    }
}

#[test]
fn single_numbers_make_a_zero_sum_game() {
    for text in [",1,2\n1,1.5,-1\n2,0,2\n", "Bids;;\n;1;2\n1;1,5;-1\n2;0;2\n", "a \\ b,1,2\n1,3/2,-1\n2,0,2\n"] {
        let payoffs = &with_table(text, "matrix '{}' --json").json()["payoffs"];
        assert_eq!(payoffs.to_string(), r#"[["3/2","-3/2"],["-1","1"],["0","0"],["2","-2"]]"#, "{text}");
    }
}

#[test]
fn a_table_that_could_be_misread_is_refused_at_its_cell() {
    for (text, place, cause) in [
        (";l;r\nu;3,1;0,5\nd;5,0;1,1\n", ":2:3", "two payoffs, or one number"),
        (",l,r\nu,\"1,200\",5\nd,1,2\n", ":2:4", "two payoffs, or one number"),
        (",l,r\nu,\"1,200.50\",\"2,300.00\"\n", ":2:4", "two payoffs, or one number"),
        (";l;r\nu;1.200;5\nd;1;2\n", ":2:3", "thousands"),
        (",l,r\nu,3/1,0/5\n", ":2:3", "or one fraction"),
        (",l,r\nu,\"3, 1\",4\n", ":2:10", "one payoff, but another has two"),
        (",l,r\nu,3, 1,0, 5\nd,5, 0,1, 1\n", ":2:8", "straight quotes"),
        (",l,r\nu,1,\nd,1,2\n", ":2:1", "no payoffs against `r`"),
        (",l,r\nu,1,2\n,3,4\n", ":3:2", "no move in its first column"),
        ("1,-1\n-1,1\n", ":1:1", "names the second player's moves"),
        ("l,r,m\n1,2,3\n4,5,6\n", ":1:1", "may hold payoffs"),
        (",l,l\nu,1,2\n", ":1:4", "two moves called `l`"),
        (",l,r\nu,1,2\nd,01-Feb,x\n", ":3:3", "date"),
        (",l,r\nu,1,50%\n", ":2:5", "unit"),
        (",l,r\nu,1,#DIV/0!\n", ":2:5", "formula"),
        (",l,r\n", ":1:4", "no row of payoffs"),
    ] {
        matrix(text).fails(2, &[place, cause]);
    }
    matrix(",l\nu,1e9999\n").fails(3, &["exponent"]);
    matrix(",l,r\nu,1,2\nSource: Table 3\n").fails(0, &["warning", "left out"]);
}

#[test]
fn labels_are_written_as_text_and_read_back_the_same() {
    let table = "'=A1 \\ b,'@SUM(1),'1/2,7,''-x\n'+cmd,\"(-1, 2)\",\"(1/3, 0)\",\"(0, 0)\",\"(1, 1)\"\n";
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("copy.csv");
    with_table(table, &format!("convert '{{}}' -o '{}'", copy.display())).succeeds();
    assert_eq!(fs::read_to_string(&copy).unwrap(), table);
    let strategies = &with_table(table, "matrix '{}' --json").json()["strategies"];
    assert_eq!(strategies.to_string(), r#"[["`+cmd`"],["`@SUM(1)`","`1/2`","`7`","`'-x`"]]"#);
}

#[test]
fn a_tree_is_written_as_its_normal_form_which_can_be_imported() {
    let folder = tempfile::tempdir().unwrap();
    let [table, script] = ["poker.csv", "script.game"].map(|name| folder.path().join(name));
    ludex(&format!("convert std:kuhn -o '{}'", table.display())).fails(0, &["reduced normal form"]);
    fs::write(&script, "import \"poker.csv\"\nassert solve(poker).value == [-1/18, 1/18]").unwrap();
    ludex(&format!("run '{}'", script.display())).succeeds();
    ludex(&format!("convert std:kuhn --game 'Kuhn(3)' -o '{}'", table.display())).fails(2, &["two players", "3"]);
}
