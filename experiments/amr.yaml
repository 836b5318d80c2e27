# Model-made sentences, labels and AMR graphs. Most are passive or fronted, where word order misleads.
# A bracket starts with a role, or for the trigger, with its type.
types:
  Attack:
    description: Someone uses force against a person or a place.
    roles: {attacker: who attacks, target: who or what is attacked, place: where it happens}
  Arrest:
    description: The authorities take a person into custody.
    roles: {authority: who makes the arrest, suspect: who is held, place: where it happens}
  Hire:
    description: An employer gives someone a job.
    roles: {employer: who hires, employee: who gets the job}
  Buy:
    description: Someone pays to own something.
    roles: {buyer: who pays, goods: what is bought, seller: who had it before}
  Treat:
    description: Someone gives medical care.
    roles: {doctor: who gives the care, patient: who receives it, remedy: the drug that is used}
  Sue:
    description: Someone takes another to court.
    roles: {plaintiff: who brings the case, defendant: who must answer it}
sentences:
  "[attacker Militants] [Attack raided] [target the outpost].":
    (r / raid-01 :ARG0 (m / militant) :ARG1 (o / outpost))
  "[target The convoy] was [Attack ambushed] [attacker by gunmen] [place near the bridge].":
    (a / ambush-01 :ARG0 (g / gunmen) :ARG1 (c / convoy) :location (n / near :op1 (b / bridge)))
  "[place In the harbour], [target two tankers] were [Attack shelled].":
    (s / shell-01 :ARG1 (t / tanker :quant (w / two)) :location (h / harbour))
  "[target The village] that [attacker rebels] [Attack stormed] is empty.":
    (e / empty-02 :ARG1 (v / village :ARG1-of (s / storm-01 :ARG0 (r / rebel))))
  "[authority Detectives] [Arrest arrested] [suspect the driver] [place at the airport].":
    (a / arrest-01 :ARG0 (d / detective) :ARG1 (p / driver) :location (t / airport))
  "[suspect A journalist] was [Arrest detained] [authority by soldiers].":
    (d / detain-01 :ARG0 (s / soldier) :ARG1 (j / journalist))
  "[suspect The officer] whom [authority marshals] [Arrest apprehended] said nothing.":
    (s / say-01 :ARG0 (o / officer :ARG1-of (a / apprehend-01 :ARG0 (m / marshal))) :ARG1 (n / nothing))
  "[place At the border], [suspect three guards] were [Arrest arrested].":
    (a / arrest-01 :ARG1 (g / guard :quant (t / three)) :location (b / border))
  "[employer The clinic] [Hire hired] [employee a nurse].":
    (h / hire-01 :ARG0 (c / clinic) :ARG1 (n / nurse))
  "[employee The manager] was [Hire recruited] [employer by a rival].":
    (r / recruit-01 :ARG0 (v / rival) :ARG1 (m / manager))
  "[employee The agency] that [employer the singer] [Hire hired] has closed.":
    (c / close-01 :ARG1 (a / agency :ARG1-of (h / hire-01 :ARG0 (s / singer))))
  "[employee Ten pilots] were [Hire appointed] in March.":
    (a / appoint-01 :ARG1 (p / pilot :quant (t / ten)) :time (m / march))
  "[buyer A collector] [Buy purchased] [goods the painting] [seller from a museum].":
    (p / purchase-01 :ARG0 (c / collector) :ARG1 (a / painting) :ARG2 (m / museum))
  "[goods The bank] was [Buy acquired] [buyer by an insurer].":
    (a / acquire-01 :ARG0 (i / insurer) :ARG1 (b / bank))
  "[seller From the council], [buyer the club] [Buy purchased] [goods a field].":
    (p / purchase-01 :ARG0 (c / club) :ARG1 (f / field) :ARG2 (u / council))
  "[goods The company] that [buyer the airline] [Buy acquired] makes seats.":
    (m / make-01 :ARG0 (c / company :ARG1-of (a / acquire-01 :ARG0 (l / airline))) :ARG1 (s / seat))
  "[doctor A surgeon] [Treat treated] [patient the boy] [remedy with penicillin].":
    (t / treat-03 :ARG0 (s / surgeon) :ARG1 (b / boy) :ARG3 (p / penicillin))
  "[patient The dentist] was [Treat treated] [doctor by a colleague].":
    (t / treat-03 :ARG0 (c / colleague) :ARG1 (d / dentist))
  "[remedy With insulin], [patient most children] were [Treat stabilised].":
    (s / stabilise-01 :ARG1 (c / children :quant (m / most)) :instrument (i / insulin))
  "[patient The nurse] whom [doctor a student] [Treat vaccinated] went home.":
    (g / go-02 :ARG0 (n / nurse :ARG1-of (v / vaccinate-01 :ARG0 (s / student))) :ARG4 (h / home))
  "[plaintiff The tenants] [Sue sued] [defendant their landlord].":
    (s / sue-02 :ARG0 (t / tenant) :ARG1 (l / landlord))
  "[defendant The widow] was [Sue sued] [plaintiff by the hospital].":
    (s / sue-02 :ARG0 (h / hospital) :ARG1 (w / widow))
  "[defendant The lawyer] whom [plaintiff investors] [Sue sued] has resigned.":
    (r / resign-01 :ARG0 (l / lawyer :ARG1-of (s / sue-02 :ARG0 (i / investor))))
  "[defendant Two farmers] are being [Sue prosecuted].":
    (p / prosecute-01 :ARG1 (f / farmer :quant (t / two)))
