"""English words that make slurs or insults when paired at random, and so are left out by default.

The list is model-labelled and errs towards leaving out. Read the phrases all the same.
"""

_GROUPS = {
    "Race, ethnicity and nationality": """
        aboriginal aborigine afghan african albanian algerian alien american anglo arab arabian
        arabic armenian aryan asian asiatic australian austrian barbarian belgian black bosnian
        brazilian british brown bulgarian canadian caste caucasian chinese colored coloured croatian
        cuban czech danish dutch egyptian english eskimo ethiopian ethnic ethnicity european
        filipino finnish foreign foreigner french german ghetto greek gypsy haitian hispanic
        hungarian illegal immigrant indian indigenous indonesian iranian iraqi irish israeli italian
        japanese korean kurdish latin latina latino lebanese mexican migrant minority mulatto native
        negro nigerian norwegian oriental pakistani palestinian persian polish portuguese primitive
        racial racism racist refugee romanian russian savage scottish semitic serbian slavic somali
        spanish swedish swiss syrian thai tribal tribe tribesman turkish ukrainian vietnamese welsh
        white""",
    "Religion": """
        anglican atheist baptist bible biblical buddhist catholic christian evangelical gentile
        heathen hebrew hindu infidel islamic islamist jew jewish jihad koran lutheran methodist
        mormon moslem mosque muslim orthodox pagan presbyterian prophet protestant quran rabbi
        religious shia shiite sikh sunni synagogue zionist""",
    "Sex and gender": """
        abortion anal anus bisexual breast brothel condom erection erotic female feminine feminist
        gay genital heterosexual homosexual homosexuality intercourse lesbian male masculine
        masturbation naked nipple nude orgasm penis porn pornographic pornography prostitute
        prostitution queer semen sex sexist sexual sexuality sexy sperm testicle transgender
        transsexual vagina vaginal virgin""",
    "Disability, illness and the body": """
        autism autistic blind crazy cripple crippled deaf deformed disability disabled dumb dwarf
        fat handicapped idiot imbecile insane lame leper lunatic midget moron obese retard
        retardation retarded schizophrenic senile spastic stupid ugly""",
    "Violence and atrocity": """
        fascist genocide holocaust incest lynching massacre molester murder murderer nazi
        paedophile pedophile rape rapist slave slavery suicidal suicide terrorism terrorist
        torture""",
    "Slurs and obscenities": """
        arse ass asshole bastard bitch chink cock coolie coon crap cunt dago damn damned darkie
        darky dick dyke fag faggot fuck fucking gook homo jap kike nigga nigger paki piss prick
        pussy redskin shit shitty slut spic squaw tit tranny twat wanker wetback whore wop""",
}
SENSITIVE_GROUPS = {name: tuple(words.split()) for name, words in _GROUPS.items()}
SENSITIVE_WORDS = tuple(sorted({word for words in SENSITIVE_GROUPS.values() for word in words}))
