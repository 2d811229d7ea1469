"""Where things are in WebAssembly's memory.

A value is a double. Text and booleans are NaNs whose low 32 bits are the address of a text's
header, so one comparison tells an ordinary number. A true NaN has the header at address 0.
"""

BOX = 0x7FFC << 48

# A text's header. Texts may share a buffer, each with a longer start of it than the one before.
NUMBER, LENGTH, BUFFER, IS_PARSED, MOVED_TO, HEADER_SIZE = 0, 8, 12, 16, 20, 24
# A buffer of UTF-16 units. A header or buffer that has "moved" to itself is never collected.
USED, ROOM, BUFFER_MOVED_TO, UNITS = 0, 4, 8, 12
# A list's header. Its length counts the blank item in place 0.
ITEMS, COUNT, CAPACITY, LIST_SIZE = 0, 4, 8, 12

NAN, FALSE, TRUE, BLANK = 0, HEADER_SIZE, 2 * HEADER_SIZE, 3 * HEADER_SIZE
LETTERS, LETTER_COUNT = 4 * HEADER_SIZE, 256  # a header for each text of one such letter

# What Python and WebAssembly tell each other. First, what is written at each entry.
CONTROL = 1 << 14
# Steps count from Python's last look at them, so that they fit a whole number, which is quicker.
STEPS, LIMIT, HORIZON = CONTROL + 12, CONTROL + 16, CONTROL + 20
REGION, IS_RESUMING, LEAVING = CONTROL + 24, CONTROL + 28, CONTROL + 32
# Then what is read at each exit. The two tops are those of the innermost frame.
STATUS, VALUES_TOP, NUMBERS_TOP, RESULT = CONTROL + 36, CONTROL + 40, CONTROL + 44, CONTROL + 48
# A call of Python, with its operands eight bytes apart. Its answer replaces the first.
REQUEST, OPERANDS = CONTROL + 56, CONTROL + 64
# The free part of the present chunk of texts, and the tables that hold all that is in use.
TEXT_TOP, TEXT_END, WANTS_COLLECTION = CONTROL + 128, CONTROL + 132, CONTROL + 136
VARIABLES, VARIABLES_END, LISTS, LISTS_END = (CONTROL + 140 + 4 * n for n in range(4))
LETTERS_KEPT = CONTROL + 160
DICE = CONTROL + 168  # the address of the list of random numbers

# A call has a frame on each of two stacks: one of values, and one of plain numbers.
VALUE_STACK = 1 << 15
STACK_SIZE = 1 << 21
NUMBER_STACK = VALUE_STACK + STACK_SIZE
# Frames on the second are padded to stand for the engine's own stack. Deeper calls go to Python.
DEEPEST = NUMBER_STACK + (1 << 16)
HEAP = NUMBER_STACK + STACK_SIZE

# How a function ends.
BROKE, RETURNED, SUSPENDED, HANDED_BACK = range(4)
