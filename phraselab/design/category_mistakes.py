"""Model-labelled kinds of English words whose pairing has no ordinary reading.

Words that readily turn metaphorical (`bitter`, `golden`) or have a second sense (`table`) are out.
"""

_INSTITUTIONAL = """
    actuarial bilateral bipartisan budgetary congressional constitutional contractual demographic
    doctrinal electoral fiscal grammatical judicial jurisdictional legislative monetary
    multilateral parliamentary procedural statutory syntactic unanimous inflationary regulatory
    appellate algebraic
"""
_MENTAL = """
    compassionate conscientious courageous courteous diligent eloquent fluent grateful illiterate
    jealous patriotic sincere skeptical sceptical tactful unemployed bankrupt
"""
_EVERYDAY_THINGS = """
    ankle apple bean blanket bucket butter cabbage carrot cheese chimney chin cucumber eyebrow
    elbow fork grape gravel kettle knee lettuce mud napkin onion pebble pillow potato puddle rice
    sand sausage shoe shovel sock soup spoon thumb tomato towel turnip
    bread roof sleeve shelf lemon peach dust grass
"""
_MATERIAL = """
    bald barefoot bearded ceramic chewy crunchy edible furry grassy greasy hairy
    humid leafy marshy metallic moist muddy oval purple rainy rectangular salty sandy snowy
    triangular underwater volcanic waterproof wet wooden woollen woolen pink
    thirsty cylindrical
"""
_ABSTRACT_THINGS = """
    absence accountability accuracy adequacy availability compliance consent deadline duration
    efficiency eligibility equality extent fairness implication importance inability likelihood
    necessity obligation percentage permission possibility priority probability punctuality
    relevance reluctance significance validity willingness
"""

# (adjectives, nouns)
CLASHES = [
    (adjectives.split(), nouns.split())
    for adjectives, nouns in (
        (_INSTITUTIONAL, _EVERYDAY_THINGS),
        (_MENTAL, _EVERYDAY_THINGS),
        (_MATERIAL, _ABSTRACT_THINGS),
    )
]
