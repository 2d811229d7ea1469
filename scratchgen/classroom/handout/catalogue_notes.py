"""What is special about each function of the catalogue, at its usual settings, for a child."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CatalogueNote:
    title: str
    special: str
    question: str  # for the teacher to ask the class
    answer: str
    aside: str = ""


NOTES = {
    "remoid": CatalogueNote(
        "REMOID",
        "William Loffler invented REMOID for MiniGPT, a language model that he built entirely in "
        "Scratch. REMOID lets a hundredth of a negative number leak through, so the neuron can "
        "still learn. From a positive number it takes something off, never more than about 1.11, "
        "so results are held back but have no ceiling. It counts the digits of x, and so it makes "
        "a tiny jump at 10, 100, 1000 and so on.",
        "Why does the curve jump at 10?",
        "The number of digits goes from 1 to 2, so x is divided by more, and less is taken off.",
        "The table of examples that William published is what k = 0.5 gives, while his formula has "
        "k = 0.9. So at x = 2 his table says 1.00 and his formula 1.29. Both make a good "
        "activation: try each!",
    ),
    "identity": CatalogueNote(
        "Identity",
        "Identity does nothing at all: whatever goes in comes out. Its graph is a straight line, "
        "with a slope of 1 everywhere. It is used at the very end of a network whose answer can be "
        "any number, such as tomorrow's temperature. Used everywhere, it would leave the network "
        "able to draw only straight lines.",
        "Double a number, then add 3, then multiply by 5. Could one neuron do all that?",
        "Yes: it is 10 times the number, plus 15. Without a bend, more layers add nothing.",
    ),
    "binary_step": CatalogueNote(
        "Binary step",
        "This is a light switch. Below zero it is off, and gives 0. At zero and above it is on, "
        "and gives 1. The first artificial neurons worked like this. The trouble is that both "
        "halves are flat, so a wrong answer gives no clue how near it came to being right.",
        "Can you tell from the result whether x was 0.1 or 100?",
        "No: both give 1. That lost clue is why networks moved on to curves with a slope.",
    ),
    "binary_perceptron": CatalogueNote(
        "Binary perceptron",
        "This neuron votes yes or no. It gives 1 for any number above zero, and 0 for the rest, so "
        "a tie at exactly zero counts as no. It is named after the perceptron, a machine of the "
        "1950s that learned to sort simple pictures into two groups.",
        "Which one input tells it apart from the binary step?",
        "Zero. The binary step gives 1 there, and this gives 0.",
    ),
    "sigmoid": CatalogueNote(
        "Sigmoid",
        "The sigmoid is a dimmer switch. It squeezes every number, however large, to between 0 and "
        "1, so its result can be read as a chance: near 0 is “surely not”, 0.5 is “no idea” and "
        "near 1 is “surely”. It is steepest in the middle. Far out on either side it is almost "
        "flat, and there a neuron learns very slowly.",
        "What do the results for 2 and −2 add up to? Try another pair.",
        "Always 1, like the chances of yes and no.",
    ),
    "tanh": CatalogueNote(
        "Tanh",
        "Tanh (say “tanch”) squeezes every number to between −1 and 1, along a curve like a "
        "stretched S. It keeps the sign: negative stays negative, and zero stays zero. Small "
        "numbers pass almost unchanged, but by 3 the result is already very near to 1.",
        "If you know the result for 2, what is the result for −2?",
        "The same with a minus sign: the curve looks the same after half a turn.",
    ),
    "arctan": CatalogueNote(
        "Arctan",
        "Think of a ramp that rises x metres for each metre forwards. Arctan gives its angle. "
        "However steep the ramp, it never quite stands upright, so the result stays between about "
        "−1.57 and 1.57: that is a right angle, measured in radians. Scratch gives angles in "
        "degrees, so the script multiplies by a long number to change them.",
        "What angle is a ramp with x = 1?",
        "45 degrees, which is about 0.785 radians.",
    ),
    "softsign": CatalogueNote(
        "Softsign",
        "Softsign divides a number by one more than its own size. So 1 becomes a half, 3 becomes "
        "three quarters and 9 becomes nine tenths. The result creeps towards 1, or towards −1, "
        "without ever arriving. It makes an S-shaped curve from sums that you can do in your head.",
        "Which input gives 0.99?",
        "99, because 99 ÷ 100 = 0.99.",
    ),
    "isru": CatalogueNote(
        "ISRU",
        "ISRU is short for “inverse square root unit”. It squeezes every number to between −1 and "
        "1 along an S-shaped curve, using only a square root. Draw a right-angled triangle that is "
        "1 wide and x high: ISRU is its height divided by its longest side.",
        "Why can the result never reach 1?",
        "The longest side of the triangle is always longer than its height.",
    ),
    "isrlu": CatalogueNote(
        "ISRLU",
        "ISRLU is short for “inverse square root linear unit”. It lets positive numbers through "
        "unchanged. Negative numbers slide down a curve that levels off just above −1, so one "
        "very negative number cannot drown out all the rest. The two halves meet with no corner.",
        "How does the dashed line show that there is no corner at zero?",
        "It has no jump: the slope is 1 on both sides of zero.",
    ),
    "relu": CatalogueNote(
        "ReLU",
        "ReLU (say “ray-loo”) is a one-way door. Positive numbers walk straight through, and "
        "negative ones become 0. That single bend is enough: with many of them, a network can "
        "trace almost any shape. It is quick, and one of the most used of all. Its weak spot is "
        "the flat half: a neuron that only ever gets negative numbers stops learning.",
        "What do you get if you add the results for x and for −x?",
        "The size of x, without its sign: two ReLUs make a V shape.",
    ),
    "leaky_relu": CatalogueNote(
        "Leaky ReLU",
        "Leaky ReLU is a door that does not quite shut. Positive numbers go through unchanged, and "
        "a hundredth of each negative number leaks through. The left half of the graph looks flat, "
        "but it has a tiny slope. That is enough to tell a stuck neuron which way to change.",
        "Which input gives −1?",
        "−100. Unlike ReLU, you can always work back from the result to the input.",
    ),
    "softplus": CatalogueNote(
        "Softplus",
        "Softplus is a ramp with its corner sanded smooth. Far to the left it is nearly 0, and far "
        "to the right it is nearly x. It is always above zero, which suits things that cannot be "
        "negative, such as a distance. The script takes a longer way round than the formula, so "
        "that no number on the way gets too big or too small for Scratch.",
        "Does the dashed line look like another activation?",
        "It is exactly the sigmoid.",
    ),
    "bent_identity": CatalogueNote(
        "Bent identity",
        "Take a straight ruler and bend it gently in the middle. Far to the left the slope is "
        "nearly a half, and far to the right nearly one and a half. It is never flat, so a neuron "
        "can learn wherever it is, and its results have no floor and no ceiling.",
        "Can two different inputs give the same result?",
        "No. The curve always climbs, so it passes each height only once.",
    ),
    "sinusoid": CatalogueNote(
        "Sinusoid",
        "This is a wave, like your height on a big wheel. It rises to 1, falls to −1 and repeats "
        "about every 6.28 steps, for ever. Networks use it for things that repeat, such as sounds "
        "and patterns. Scratch measures angles in degrees, so the script first multiplies x by "
        "about 57.3.",
        "Where is the slope zero?",
        "At every peak and every dip. The slope is the same wave, moved to the left.",
    ),
    "sinc": CatalogueNote(
        "Sinc",
        "Sinc (say “sink”) looks like the ripples from a stone dropped in a pond: one tall peak, "
        "and waves that fade on both sides. It divides a wave by x. No one can divide by zero, so "
        "the gap there is filled with 1. Close to zero the block uses another sum, because "
        "Scratch's sin is not exact enough there.",
        "Why do the ripples get smaller?",
        "The wave stays between −1 and 1, and is divided by a larger and larger number.",
    ),
    "gaussian": CatalogueNote(
        "Gaussian",
        "The Gaussian is shaped like a bell. It gives 1 at zero, and fades quickly towards 0 on "
        "both sides. Most activations ask “is this number big?”, but this one asks “is this number "
        "close to zero?”, like the “warmer, colder” of a treasure hunt.",
        "Why do 2 and −2 give the same result?",
        "The script starts by multiplying x by itself, and both give 4.",
    ),
    "rrelu": CatalogueNote(
        "RReLU",
        "The first R is for “randomised”. Positive numbers pass unchanged, and part of each "
        "negative number leaks through. While the network trains, that part is picked at random, "
        "from an eighth to a third, which makes it harder to learn examples by heart. At other "
        "times it is the average. On this sheet, the variable for training stays at 0.",
        "Set the variable for training to 1, and try −4 several times. What can come out?",
        "Anything from about −1.33 to −0.5.",
    ),
    "gelu": CatalogueNote(
        "GELU",
        "GELU works like a gate that opens gradually. Large positive numbers pass almost whole, "
        "large negative ones are almost blocked, and those in between get partly through. That "
        "makes a smooth ramp with a small dip to the left of zero. Many language models use it. "
        "The gate is (1 + erf(x / √2)) / 2: the share of x that gets through, from 0 to 1.",
        "Where is the bottom of the dip, and what is the slope there?",
        "Near x = −0.75, at about −0.17. The slope is 0, as at the bottom of any smooth dip.",
    ),
    "gelu_tanh": CatalogueNote(
        "GELU (tanh form)",
        "This is a look-alike of GELU, a smooth ramp with a small dip that many language models "
        "use. The real GELU takes dozens of blocks. This one takes under ten, and is never more "
        "than a thousandth away. Its odd number, 0.044715, was chosen just to make the two curves "
        "match.",
        "When is a close copy better than the exact thing?",
        "When it is much quicker and the difference does not matter, as in a network that learns.",
    ),
    "silu": CatalogueNote(
        "SiLU",
        "SiLU, also called Swish, lets each number decide how much of itself gets through. A large "
        "positive number keeps nearly all of itself, and a large negative one keeps almost "
        "nothing. The result is a smooth ramp that dips a little below zero before it climbs.",
        "Can two different inputs give the same result?",
        "Yes, one on each side of the dip, whose bottom is near x = −1.28.",
    ),
    "mish": CatalogueNote(
        "Mish",
        "Mish was made by Diganta Misra in 2019, by joining two older activations, softplus and "
        "tanh. Large positive numbers pass almost unchanged. Small negative ones make a dip, down "
        "to about −0.31, and very negative ones fade to nothing. It has been used in networks that "
        "find objects in photographs.",
        "Where is the dashed line below zero, and what does the curve do there?",
        "To the left of about −1.19. There the curve goes downhill as x grows.",
    ),
    "elu": CatalogueNote(
        "ELU",
        "ELU is short for “exponential linear unit”. Positive numbers pass unchanged. Negative "
        "ones go down a slide that levels off just above −1. Having some negative results keeps "
        "the average near zero, which helps the next neurons to learn.",
        "Which changes the result more: going from −1 to −2, or from −4 to −5?",
        "From −1 to −2, by about 0.23 against 0.01.",
    ),
    "selu": CatalogueNote(
        "SELU",
        "SELU makes positive numbers about 5% larger, and bends negative ones towards a floor near "
        "−1.76. Its two long numbers are no accident. They were worked out so that, in a "
        "well-prepared network, the numbers stay about the same size from layer to layer, instead "
        "of blowing up or fading away.",
        "What would happen to a number that was doubled in each of 20 layers?",
        "It would grow about a million times. SELU is tuned to stop that kind of drift.",
    ),
    "celu": CatalogueNote(
        "CELU",
        "CELU lets positive numbers through, and curves negative ones down towards a floor. Its "
        "setting α (say “alpha”) chooses how deep the floor is. Whatever depth you choose, the two "
        "halves join with no corner, like a well-built skate ramp. With α = 1 it is the same as "
        "ELU.",
        "What would the curve look like if α were tiny?",
        "Almost like ReLU: the floor would be just below zero.",
    ),
    "prelu": CatalogueNote(
        "PReLU",
        "PReLU is two straight lines that meet at zero. Positive numbers pass unchanged, and "
        "negative ones shrink to a quarter. The P is for “parametric”: in many networks the "
        "quarter is only a first guess, which training improves. In these blocks it stays fixed, "
        "so you are the one who tunes it.",
        "What do you get if the 0.25 becomes 0? Or 1?",
        "With 0 it is ReLU. With 1 it is a straight line, with no bend at all.",
    ),
    "relu6": CatalogueNote(
        "ReLU6",
        "ReLU6 has a floor and a ceiling. Negative numbers become 0, numbers above 6 become 6, and "
        "those in between pass unchanged. Because the results are never large, they can be stored "
        "in very little memory, which suits networks that run on phones.",
        "For which inputs can the neuron learn?",
        "Only between 0 and 6. Everywhere else the slope is 0.",
    ),
    "hardtanh": CatalogueNote(
        "Hard tanh",
        "Hard tanh keeps a number between two walls, as the edge of the stage stops a sprite. "
        "Below −1 it gives −1, above 1 it gives 1, and in between nothing changes. “Hard” means "
        "that it is made of straight lines with corners: it is a quick copy of a smooth curve "
        "called tanh.",
        "Where might you use the same blocks in a game?",
        "Wherever a number has limits: health, speed, or a position on the stage.",
    ),
    "hardsigmoid": CatalogueNote(
        "Hard sigmoid",
        "This is a floor, a ramp and a landing. It gives 0 up to −3, climbs steadily to 1 at 3, "
        "and then stays there. It is a copy of the smooth sigmoid curve made with a ruler, and "
        "needs nothing harder than one division.",
        "Why does the script divide by 6?",
        "The ramp has to climb 1 while x goes from −3 to 3, which is 6 steps.",
    ),
    "hardswish": CatalogueNote(
        "Hard swish",
        "Hard swish multiplies x by a gate. The gate is shut up to −3, opens steadily, and is wide "
        "open from 3 on. That makes two straight lines joined by a curve with a small dip. It was "
        "designed for phones, as a quick copy of a smooth activation called Swish.",
        "Where is the bottom of the dip?",
        "At x = −1.5, halfway between the zeros at −3 and 0. The result there is −0.375.",
    ),
    "hardshrink": CatalogueNote(
        "Hard shrink",
        "Hard shrink ignores whispers. Any number from −0.5 to 0.5 becomes 0, and all others pass "
        "unchanged. That clears away faint noise and keeps strong signals as they are. The price "
        "is a sudden jump at each end of the quiet zone.",
        "Can the result ever be 0.3?",
        "No. It is either 0, or more than 0.5 away from 0.",
    ),
    "softshrink": CatalogueNote(
        "Soft shrink",
        "Soft shrink charges every number a fee: it moves 0.5 closer to zero. A number that cannot "
        "pay simply becomes 0. So faint noise disappears, and larger signals get through a little "
        "smaller. There are two corners, but no jumps.",
        "Which input gives 2? Which gives −2?",
        "2.5 and −2.5.",
    ),
    "tanhshrink": CatalogueNote(
        "Tanh shrink",
        "Tanh shrink pulls every number towards zero. Small numbers lose nearly everything, and "
        "large ones lose about 1. So the curve is almost flat in the middle and nearly a straight "
        "line at both ends, the opposite of an S-shaped curve.",
        "Without any blocks, about what does it give for 100?",
        "99: so far out, it takes off almost exactly 1.",
    ),
    "logsigmoid": CatalogueNote(
        "Log sigmoid",
        "Log sigmoid hands out penalty points, so its result is always below zero. A large "
        "positive x costs almost nothing, while a very negative x costs about as much as x itself. "
        "Networks use it to score yes-or-no guesses: being sure and wrong costs the most. The "
        "script takes a longer way round than the formula, so that no number gets too big.",
        "What does “no idea”, x = 0, cost?",
        "About 0.693: more than a good guess, and much less than a confident wrong one.",
    ),
    "threshold": CatalogueNote(
        "Threshold",
        "Threshold is the height bar at a fairground ride. A number above 1 gets through "
        "unchanged. Any other number, even exactly 1, is turned away and becomes 0. That makes a "
        "jump in the graph, right at the bar.",
        "Which activation do you get if the bar is lowered to 0?",
        "ReLU. The jump shrinks to nothing, and leaves a corner.",
    ),
    "quick_gelu": CatalogueNote(
        "Quick GELU",
        "This is a quick sketch of GELU, a smooth ramp with a small dip that many language models "
        "use. Each number is multiplied by a gate that is nearly shut for negative numbers and "
        "nearly open for positive ones. The 1.702 sets how fast the gate opens, and keeps this "
        "curve within about 0.02 of the real GELU.",
        "What happens to the curve if 1.702 becomes 100?",
        "The gate snaps open at zero, and the curve looks just like ReLU.",
    ),
    "squared_relu": CatalogueNote(
        "Squared ReLU",
        "Negative numbers become 0, and positive ones are multiplied by themselves. So 0.5 shrinks "
        "to 0.25, while 5 grows to 25: quiet signals get quieter and loud ones get louder. The "
        "curve leaves the floor gently, with no corner, and then gets steeper and steeper.",
        "Which inputs come out unchanged?",
        "Only 0 and 1.",
    ),
    "snake": CatalogueNote(
        "Snake",
        "Snake is a straight line with a wave on top, so it wriggles uphill like a soft staircase. "
        "It was invented for things that both grow and repeat, like the sales of a shop that gets "
        "busier every year and busiest every summer. Scratch measures angles in degrees, which is "
        "why the script multiplies by about 57.3.",
        "Does the snake ever go downhill?",
        "No. Its slope swings between 0 and 2, so it only pauses.",
    ),
}
