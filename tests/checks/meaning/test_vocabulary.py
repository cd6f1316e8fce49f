from hypothesis import given
from hypothesis import strategies as st

from toolhone.checks.meaning.vocabulary import concepts, read, vocabulary


def test_synonyms_give_one_concept_in_english_and_both_chinese_scripts():
    texts = ("Search the files", "find a file", "搜索文件", "搜尋檔案")
    assert {concepts(text) for text in texts} == {frozenset({"search", "file"})}


def test_a_phrase_is_one_word_even_in_the_plural():
    assert [word.text for word in read("lookUpPullRequests")] == ["look-up", "pull-request"]


def test_a_path_can_be_a_file_or_a_folder_but_a_file_is_no_folder():
    path, file, folder = read("path file folder")
    assert path.senses & file.senses
    assert path.senses & folder.senses
    assert not file.senses & folder.senses


def test_the_data_files_refer_only_to_classes_of_verbs_that_exist():
    known = vocabulary()
    verbs = {verb for classes in known.verbs.values() for verb in classes}
    referred = {name for verb in verbs for name in verb.opposites}
    referred |= {name for pair in known.near for name in pair} | set(known.results)
    assert referred <= {verb.name for verb in verbs}


@given(st.text())
def test_any_text_can_be_read(text):
    assert all(word.text and word.concept in word.senses for word in read(text))
