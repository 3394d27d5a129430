# What Doxygen reads of a header, which comes whole (sed -z). No line moves.

# A plain comment above the namespace holds for the whole header, so it becomes the file's description.
s,\n\n((// [^\n]*\n)+(namespace|\n|$)),\n/// \\file\n\1,
:more
s,(/// \\file\n(/// [^\n]*\n)*)// ,\1/// ,
t more

# A header's name in a comment is no HTML tag.
s,(///[^\n]* )<([a-z_./]+)>,\1\\<\2\\>,g
