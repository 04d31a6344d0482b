- id: refactorscore
  name: refactorscore
  description: Fails on findings that a commit adds or makes worse, in C, C++ and Java.
  entry: refactorscore check
  args: [--diff, HEAD]
  language: python
  files: (?i)\.(c|h|cc|cpp|cxx|c\+\+|hh|hpp|hxx|h\+\+|ipp|tpp|tcc|inl|ixx|cppm|ino|cu|cuh|java)$
  # One run must see all files, to follow code that moves between them.
  require_serial: true
- id: refactorscore-review
  name: refactorscore review
  description: Says what a commit did to C, C++ and Java code, and fails on real decay.
  entry: refactorscore review
  args: [HEAD]
  language: python
  files: (?i)\.(c|h|cc|cpp|cxx|c\+\+|hh|hpp|hxx|h\+\+|ipp|tpp|tcc|inl|ixx|cppm|ino|cu|cuh|java)$
  require_serial: true
