from toolhone.core.walk import walk


def lay(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def listed(root, **options):
    return [p.relative_to(root).as_posix() for p in walk(root, **options) if p.name[0] != "."]


def test_what_git_ignores_is_left_out(tmp_path):
    lay(tmp_path, {".gitignore": "*.log\nbuild/\n!\n", "a/.gitignore": "!keep.log\n"})
    lay(tmp_path, dict.fromkeys(["a/keep.log", "a/x.log", "build/x", "node_modules/x", "b"], ""))
    lay(tmp_path, {"env/pyvenv.cfg": ""})
    assert listed(tmp_path) == ["b", "a/keep.log"]
    assert listed(tmp_path, ignore=False) == ["b", "a/keep.log", "a/x.log", "build/x"]


def test_the_repository_above_is_heeded_unless_it_ignores_the_named_folder(tmp_path):
    lay(tmp_path, {".git/info/exclude": "*.tmp", ".gitignore": "out/\n*.log"})
    lay(tmp_path, dict.fromkeys(["src/a", "src/a.log", "src/a.tmp", "out/a.log"], ""))
    assert (listed(tmp_path / "src"), listed(tmp_path / "out")) == (["a"], ["a.log"])


def test_a_link_out_of_bounds_is_not_followed(tmp_path):
    lay(tmp_path, {"root/mine": "", "other/file": ""})
    (root := tmp_path / "root").joinpath("out").symlink_to(tmp_path / "other")
    assert (listed(root), listed(root, within=root.resolve())) == (["mine", "out/file"], ["mine"])


def test_a_loop_of_links_is_entered_once(tmp_path):
    lay(tmp_path, {"a/file": ""})
    (tmp_path / "a/back").symlink_to(tmp_path)
    (tmp_path / "self").symlink_to("self")
    assert listed(tmp_path) == ["self", "a/file"]
