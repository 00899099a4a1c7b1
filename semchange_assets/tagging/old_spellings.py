"""Spellings that no letter-by-letter rule explains: abbreviations, and words that look like other words.

An entry is `spelling=reading`. Where there are several readings, the tag chooses: the first whose tags
(after a colon) include it, or else the first of all.
"""

from semchange_assets.tagging.tagsets import tag_mask

Choices = tuple[tuple[str, int], ...]


def _table(entries: str) -> dict[str, Choices]:
    table = {}
    for entry in entries.split():
        spellings, readings = entry.split("=")
        parsed = [reading.partition(":") for reading in readings.split("|")]
        choices = tuple((word, tag_mask(tags.split(","))) for word, _, tags in parsed)
        table.update(dict.fromkeys(spellings.split(","), choices))
    return table


# These hold in a text of any date.
ANYWHERE = _table(
    """
    &=and &c,&c.=etc. n't=not 't=it th'=the 'em=them tho',tho,thogh=though altho',altho=although
    thro',thro=through o'er=over e'er=ever ne'er=never ev'n,e'en=even ta'en=taken 'le,'l='ll 'ld='d
    to-day=today to-morrow=tomorrow to-night=tonight
    hath,hathe,haith,heth=has doth,dothe,doeth,dooth,doith=does saith,sayth,saithe,saythe,seith,seyth=says
    bee=be|bee:NN,NNP doe=do|doe:NN,NNP wee=we|wee:JJ then=then|than:IN ye=ye|the:DT
    yt,yat=that|it:PRP wch,whch,wche,wich=which wth,wt,wyt,wthe=with wthout,wtout,wthowt=without
    wthin,wtin=within wthall,wthal,wtall=withal yor,yowr,yowre,yo'r=your yors=yours
    wo=will|woe:NN,UH ca=ca|can:MD shal=shall wil=will|will:NNP vs=us|vs:IN vp=up|vp:NNP,NN deth,dethe=death
    shew,shewe=show shews,shewes=shows shewed,shew'd,shewd=showed shewn,shewne,shewen=shown shewing=showing
    sheweth=shows
    """
)

# These hold only among other old spellings.
IN_OLD_TEXT = _table(
    """
    yr=your|there:EX,RB yrs=yours ys=is|this:DT ym=them  yn=in|then:RB
    yu,yow,yowe=you yey=they yer=there
    yf=if hit=it|hit:VB,VBD,VBN,VBP,NN hir,hyr=her hem=them|hem:NN hee=he mee=me shee=she yee=ye t=it
    the=the|thee:PRP thei,thay,thaye=they ther,thear,theare,thar=there|their:PRP$
    there=there|their:PRP$ their,theire,theyr,theyre,thair=their|there:EX,RB
    to=to|too:RB too=too|to:TO,IN of=of|off:RP,RB off=off|of:IN or=or|our:PRP$ on=on|one:CD
    here=here|hear:VB,VBP heare,heere,heer=hear|here:RB hear=hear|here:RB
    wher,whear,wheare=where|were:VBD wer,wear,weare,ware=were|wear:VB,VBP|ware:NN
    whither=whither|whether:IN wether=whether|weather:NN least=least|lest:IN
    noe=no|know:VB,VBP soe=so goe=go se=see sum,som=some|sum:NN somme,summe=sum|some:DT
    cold=cold|could:MD wold,wolde,woold=would wood=wood|would:MD shold,shuld,sholde,shulde=should
    mought,moght=might maie,maye=may cane=can|cane:NN wyl,wol,woll,wull=will
    bin,ben,bene,byn,bine,beene,benne,byne=been|ben:NNP ar,arre=are ame=am hade=had ha=have|ha:UH
    don,doon,doone,donne,dun,dunn=done|don:NNP gon=gone cam=came cum,com,cume,comme=come sed,sead=said
    herd,herde=heard|herd:NN hard,harde=hard|heard:VBD,VBN maid,mayd,mayde,maide=maid|made:VBD,VBN
    mad=mad|made:VBD,VBN past=past|passed:VBD,VBN mist=mist|missed:VBD,VBN
    wright,wryght=write|wright:NNP,NN writ,writt,writte=writ|write:VB,VBP wrot,wrott,wrotte,wroat=wrote
    wrat,wrate,wratt=wrote loose=loose|lose:VB,VBP dye=die|dye:NN dyed=died dyes=dies lye=lie lyes=lies
    hop=hope rite,ryte=write|right:NN,JJ,RB|rite:NNP sone=soon|son:NN,NNP lat,lett=let|late:JJ,RB
    tak=take mak=make toke=took slue=slew wan,wanne=won|wan:JJ woon,wonne=won thee=thee wist=wist
    wast=wast|waste:NN,JJ,VB sate=sat mans=man's min=mine vz=viz dooen=done troth=troth
    putt=put putteth,puttith=puts lept=leapt
    strake,strooke=struck|stroke:NN condempned,condempnyd=condemned condempne=condemn
    hart,harte=heart harts,hartes=hearts sonne=son sunne=sun
    deer=dear|deer:NN,NNS dere,deere=dear
    tyme,tym=time
    mete=meet prey=prey|pray:VB,VBP wayt,waight=wait|weight:NN hole=hole|whole:JJ holle=whole
    al=all ani,eny,anie=any wel=well ful=full til=till ons,ones=once|ones:NNS agen,ageyn=again
    frend,freind,frind,frynd=friend lettre,lre,lr~e,ltre=letter lettres,lres,lr~es,l~res=letters
    matie,maty,mtie,matye,ma'tie,majtie=majesty maties,matys,mties,mats,matis,majties=majesty's
    lp,lop,lpp,lopp,lordp=lordship lps,lops,lpps,lopps=lordships lap,lapp=ladyship|lap:NN
    ld=lord lo=lo|lord:NN,NNP
    sr=sir honble,hoble=honourable affte,affect~=affectionate servt,sert,sarvant=servant
    recd,rec'd=received
    agt,agst=against cd=could wd=would shd=should wn=when wm=whom|william:NNP acct,accompt=account
    parlt,parlmt=parliament govr=governor xt=christ xpian,xtian=christian pson=person
    psons=persons pte=part ptes=parts psent,prsent=present psently,prsently=presently pceive=perceive
    evy=every ovr=over nevr=never
    by=by|buy:VB,VBP bye,bie=by|buy:VB,VBP no=no|know:VB,VBP new,nue=new|knew:VBD red=red|read:VBD,VBN,VB
    bad,badd,badde=bad|bade:VBD,VBN tell,tel=tell|till:IN see=see|sea:NN right=right|write:VB,VBP
    fond,fonde=fond|found:VBD,VBN meat,meate=meat|meet:VB,VBP,JJ weight=weight|wait:VB,VBP dew,dewe=due|dew:NN
    nether,nather,nither=neither|nether:JJ hether,hyther=hither thether=thither hur=her whan=when
    sould,soulde,sowld=sold|should:MD hes,hase,haz=has dus,dos,doos,duth=does dose=does|dose:NN
    wos,wase,wass,whas=was hed=head|had:VBD,VBN ded=dead|did:VBD doen,dune=done binn,bynn,bein,beine=been
    ses,sais,sath=says rote=wrote|rote:NN rit,ritt=writ|write:VB,VBP tane=taken gif,gyf,gyff=give|if:IN
    yeve=give yeven=given lese,leese=lose dy=die ly=lie git,gitt=get cums,coms=comes cumming=coming
    pleas=please|pleas:NNS kom=come kam=came wret,wrett=writ loos=lose|loose:JJ
    smoak=smoke shoar=shore unkle,unckle=uncle cozin=cousin hunderd=hundred abbat=abbot cieling=ceiling
    dwarffe=dwarf mistriss=mistress thes=these gainst=against mongst=amongst neice=niece damosell=damsel
    thorow,thorowe=through|thorough:JJ suddaine=sudden loe=lo mannor=manor
    nie,nye,ny=nigh fere=fear nedes=needs sithens,sithence,sythens=since mary=mary|marry:VB,VBP
    """
)
