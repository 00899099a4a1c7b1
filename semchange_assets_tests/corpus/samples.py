"""An invented file in each format: its content, the reader's name, its date and its passages."""

import tempfile
from pathlib import Path

from semchange_assets.corpus.readers.entry import ReadOptions
from semchange_assets.corpus.reading import read_file

BORED = "He was bored to death."


def read(name, content, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_file(path, name, ReadOptions(**options)))


def tokens_of(text):
    return [
        (passage[token.start : token.end], token.lemma, token.pos)
        for passage, tokens in zip(text.passages, text.tokens, strict=True)
        for token in tokens
    ]


def tei(body, source="<bibl><date>1701</date></bibl>"):
    return f"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
    <titleStmt><title>A Tale</title><author>Author, An</author></titleStmt>
    <publicationStmt><date>2011</date></publicationStmt><sourceDesc>{source}</sourceDesc>
    </fileDesc></teiHeader><text><body>{body}</body></text></TEI>"""


P4 = """<?xml version="1.0"?><!DOCTYPE ETS SYSTEM "absent.dtd"><ETS>
<TEMPHEAD><DATE>2007</DATE><ITEM>Proofed.</ITEM></TEMPHEAD><EEBO><IDG ID="N1"><STC>2</STC></IDG>
<TEXT><BODY><DIV1><P>He was bo∣red to de<GAP DISP="•"/>th&mdash;<NOTE>Gloss.</NOTE></P></DIV1></BODY></TEXT></EEBO></ETS>"""
HDR = """<HEADER><FILEDESC><TITLESTMT><TITLE>A Tale</TITLE></TITLESTMT><PUBLICATIONSTMT><DATE>2008</DATE>
</PUBLICATIONSTMT><SOURCEDESC><BIBLFULL><PUBLICATIONSTMT><DATE>1763.</DATE></PUBLICATIONSTMT></BIBLFULL>
</SOURCEDESC></FILEDESC></HEADER>"""
ALTO = """<alto xmlns="http://schema.ccs-gmbh.com/ALTO"><Layout><Page>
<TopMargin><TextBlock><TextLine><String CONTENT="GAZETTE"/></TextLine></TextBlock></TopMargin><PrintSpace>
<TextBlock><TextLine><String CONTENT="He"/><SP/><String CONTENT="was"/>
<String CONTENT="bo" SUBS_TYPE="HypPart1" SUBS_CONTENT="bored"/><HYP CONTENT="-"/></TextLine>
<TextLine><String CONTENT="red" SUBS_TYPE="HypPart2" SUBS_CONTENT="bored"/></TextLine></TextBlock>
<TextBlock><TextLine><String CONTENT="to"/><String CONTENT="de"/><HYP CONTENT="-"/></TextLine>
<TextLine><String CONTENT="ath."/></TextLine></TextBlock></PrintSpace></Page></Layout></alto>"""
METS = """<mets xmlns="http://www.loc.gov/METS/" xmlns:x="http://www.w3.org/1999/xlink"><metsHdr CREATEDATE="2019"/>
<mods><titleInfo><title>The Gazette</title></titleInfo><originInfo><dateIssued>1824-02-17</dateIssued></originInfo>
</mods><file><FLocat x:href="./page.xml"/></file><file><FLocat x:href="page.jp2"/></file></mets>"""
GUTENBERG = f"""Title: A Tale\n\nRelease Date: June 5, 2008\n
***START OF THE PROJECT GUTENBERG EBOOK A\nTALE***\n\nProduced by volunteers\n\n[Illustration: A yawn]\n
{BORED}[1]\n\n[Footnote 1: Truly.]\n\nEnd of Project Gutenberg's A Tale\n
*** END OF THE PROJECT GUTENBERG EBOOK A TALE ***\nLicence."""
SMALL_PRINT = f"""A Project Gutenberg Etext of 1994\n\n***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***
Terms.\n*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*\n\n{BORED}\n"""
HANSARD = """<hansard><housecommons><col>7</col><date format="1876-01-22">Saturday</date><section>
<p><member>The Member</member><membercontribution>: He was bored <col>8</col><image src="a"/>to death.</membercontribution></p>
<division><table><tr><td>Ayes</td></tr></table></division></section></housecommons></hansard>"""
PARLPARSE = f"""<publicwhip latest="yes"><speech id="uk.org.publicwhip/debate/2003-03-28d.1.0" speakername="The Member">
<p>{BORED}</p></speech><division><mplist><mpname>The Member</mpname></mplist></division></publicwhip>"""
CLMET = """<id>9</id>\n<period>1710-1780</period>\n<year>1750-5</year>\n<title>A Tale</title>\n<notes>Of 2002</notes>
<text>\n<p>\nHe_PP was_VBD bored_VBN <page>4</page> to_TO death_NN ._SENT\n</p>\n</text>"""
WLP = """@@85\t\x00\tfo\nHe\the\tpphs1\nwas\tbe\tvbdz\nbored\tbore\tvvn_jj@\nto\tto\tii\ndeath\tdeath\tnn1\n.\t.\ty
She\tshe\tpphs1\n@\t@\tii\n@\t@\tii\nslept\tsleep\tvvd\n"""
VERTICAL = """<text id="t" date="1801">\n<s>\nHe\the\tPP\nwas\tbe\tVBD\nbored\tbore\tVVN\n<hi>\nto\tto\tTO\n</hi>
death\tdeath\tNN\n.\t.\tSENT\n</s>\n</text>\n"""
CONLLU = "# newdoc id = t\n# date = 1801\n" + "".join(
    "\t".join([*row.split(), *"_____", "SpaceAfter=No" if "death" in row else "_"]) + "\n" if row else "\n"
    for row in [
        *("1 He he PRON", "2 was be AUX", "3 bored bore VERB", "3.1 ghost ghost NOUN", "4 to to ADP"),
        *(
            "5 death death NOUN",
            "6 . . PUNCT",
            "",
            "1-2 Don't _ _",
            "1 Do do AUX",
            "2 n't not PART",
            "3 go go VERB",
        ),
    ]
)

SAMPLES = {
    "tei.txt": (tei(f"<p>{BORED}</p>"), "tei", "1701", [BORED]),
    "N1.xml": (P4, "tei", None, ["He was bored to de•th—"]),
    "page.xml": (ALTO, "alto", None, [BORED]),
    "41-0.txt": (GUTENBERG, "gutenberg", None, [BORED]),
    "tale10.txt": (SMALL_PRINT, "gutenberg", None, [BORED]),
    "S3V0227.xml": (HANSARD, "hansard", "1876-01-22", [BORED]),
    "debates.xml": (PARLPARSE, "parlparse", "2003-03-28", [BORED]),
    "CLMET3_1_1_9.txt": (CLMET, "clmet", "1750-5", [BORED]),
    "CLMET3_1_1_8.txt": ("<id>8</id><year>1750</year><text><p>He was\nbored.</p></text>", "clmet", "1750", ["He was bored."]),
    "fic_1817_85.txt": ("@@85\n\nHe was @ @ @ @ @ to death . <p> Yes", "coha", "1817", ["He was", "to death .", "Yes"]),
    "fic_1817_85.wlp.txt": (WLP, "coha_wlp", "1817", [BORED, "She", "slept"]),
    "tagged.txt": ("He_PRP was_VBD bored_VBN\r\nto_TO death_NN ._. Yes_UH", "word_tag", None, [BORED, "Yes"]),
    "slashed.txt": ("He/PRP was/VBD bored/VBN to/TO death/NN ./. 1/2/CD", "word_tag", None, [BORED, "1/2"]),
    "claws.txt": ("<s>\nHe_PPHS1 was_VBDZ bored_VVN to_II death_NN1 ._.\n</s>", "word_tag", None, [BORED]),
    "three.txt": ("He_PP_he was_VBD_be bored_VVN_bore to_TO_to death_NN_death ._SENT_.", "word_tag", None, [BORED]),
    "stress.txt": ("_He_ _was_ _bored_ _to_ _death_", "text", None, ["_He_ _was_ _bored_ _to_ _death_"]),
    "ccoha1.txt": ("the pin_nn\nshe pin_vb a bit_nn of lace\na bit_nn", "lemmas", None, ["the pin", "she pin a bit of lace", "a bit"]),
    "a.vrt": (VERTICAL, "vertical", "1801", [BORED]),
    "a.conllu": (CONLLU, "conllu", "1801", [BORED, "Don't go"]),
    "a.csv": (f"year,text\n1801,{BORED}\n", "csv", "1801", [BORED]),
    "a.jsonl": (f'{{"year": 1801, "text": "{BORED}"}}\n', "jsonl", "1801", [BORED]),
}  # fmt: skip
