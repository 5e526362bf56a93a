% A wholesaler's billing policy: discounts, tax, freight, terms and interest. The figures are made up.

input customer(customer, tier, country, since: date).
input order(order, customer, placed: date, kilos: number).
input line(order, line: number, category, quantity: number, price: number).
input taxRate(country, category, percent: number).
input euroRate(country, rate: number).
input exempt(customer).
input paid(order, day: date).

buyer(?O, ?Tier, ?Country) <- order(?O, ?C, ?, ?) and customer(?C, ?Tier, ?Country, ?).
tenure(?O, yearsBetween(?Since, ?Placed)) <- order(?O, ?C, ?Placed, ?) and customer(?C, ?, ?, ?Since).

<list>   discount(?O, ?L, 0) <- line(?O, ?L, ?, ?, ?).
<loyal>  discount(?O, ?L, min(?Years, 6) / 2) <- line(?O, ?L, ?, ?, ?) and tenure(?O, ?Years) and ?Years >= 2.
<silver> discount(?O, ?L, 5) <- line(?O, ?L, ?, ?, ?) and buyer(?O, silver, ?).
<gold>   discount(?O, ?L, 7.5) <- line(?O, ?L, ?, ?, ?) and buyer(?O, gold, ?).
<bulk>   discount(?O, ?L, 12.5) <- line(?O, ?L, ?, ?Q, ?P) and (?Q >= 50 or ?Q * ?P >= 5000).
<sale>   discount(?O, ?L, 15) <- line(?O, ?L, tools, ?, ?) and order(?O, ?, ?Placed, ?) and monthOf(?Placed) = 1.
<fixed>  discount(?O, ?L, 0) <- line(?O, ?L, book, ?, ?).
mutex discount(?O, ?L, ?A) and discount(?O, ?L, ?B).
priority fixed > sale > bulk > gold > silver > loyal > list.

lineNet(?O, ?L, ?Category, round(?Q * ?P * (100 - ?D) / 100, 2)) <- line(?O, ?L, ?Category, ?Q, ?P) and discount(?O, ?L, ?D).
net(?O, ?Net) <- order(?O, ?, ?, ?) and ?Net = sum(?Amount for lineNet(?O, ?, ?, ?Amount)).

<taxed>   taxable(?O) <- order(?O, ?, ?, ?).
<charity> neg taxable(?O) <- order(?O, ?C, ?, ?) and exempt(?C).
<export>  neg taxable(?O) <- buyer(?O, ?, ?Country) and naf taxRate(?Country, ?, ?).
overrides(charity, taxed).
overrides(export, taxed).

categoryTax(?O, ?Category, ?Tax) <-
    taxable(?O) and buyer(?O, ?, ?Country) and line(?O, ?, ?Category, ?, ?) and taxRate(?Country, ?Category, ?Percent)
    and ?Tax = roundHalfEven(sum(?Amount for lineNet(?O, ?, ?Category, ?Amount)) * ?Percent / 100, 2).
tax(?O, ?Tax) <- order(?O, ?, ?, ?) and ?Tax = sum(?Part for categoryTax(?O, ?, ?Part)).

<parcel> freight(?O, 6.90) <- order(?O, ?, ?, ?).
<free>   freight(?O, 0) <- net(?O, ?Net) and ?Net >= 500.
<pallet> freight(?O, 6.90 + ceiling((?Kilos - 30) / 7) * 2.35) <- order(?O, ?, ?, ?Kilos) and ?Kilos > 30.
<member> freight(?O, 0) <- buyer(?O, gold, de).
mutex freight(?O, ?A) and freight(?O, ?B).
priority member > pallet > free > parcel.

total(?O, ?Net + ?Tax + ?Freight) <- net(?O, ?Net) and tax(?O, ?Tax) and freight(?O, ?Freight).
inEuros(?O, round(?Total / ?Rate, 2)) <- total(?O, ?Total) and buyer(?O, ?, ?Country) and euroRate(?Country, ?Rate).

<short> term(?O, addDays(?Placed, 14)) <- order(?O, ?, ?Placed, ?).
<month> term(?O, addMonths(?Placed, 1)) <- order(?O, ?, ?Placed, ?) and buyer(?O, gold, ?).
<first> term(?O, ?Placed) <- order(?O, ?, ?Placed, ?) and tenure(?O, 0).
mutex term(?O, ?A) and term(?O, ?B).
priority first > month > short.

due(?O, ?Day) <- term(?O, ?Day) and weekdayOf(?Day) <= 5.
due(?O, addDays(?Day, 8 - weekdayOf(?Day))) <- term(?O, ?Day) and weekdayOf(?Day) > 5.
daysLate(?O, daysBetween(?Due, ?Paid)) <- due(?O, ?Due) and paid(?O, ?Paid) and ?Paid > ?Due.

<onTime>  interest(?O, 0) <- order(?O, ?, ?, ?).
<overdue> interest(?O, round(?Total * 0.0912 * ?Days / 365, 2)) <- total(?O, ?Total) and daysLate(?O, ?Days).
<grace>   interest(?O, 0) <- daysLate(?O, ?Days) and ?Days <= 3.
mutex interest(?O, ?A) and interest(?O, ?B).
priority grace > overdue > onTime.

invoice(?O, ?Total, ?Euros, ?Due, ?Interest) <-
    total(?O, ?Total) and inEuros(?O, ?Euros) and due(?O, ?Due) and interest(?O, ?Interest).
