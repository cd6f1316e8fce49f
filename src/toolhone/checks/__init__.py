"""The rules of `check`. The name is plural because `toolhone.check` is the public function."""
