// For the linter: the one name that the page takes from dygraphs.
declare const Dygraph: any;
