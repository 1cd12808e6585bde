package workloads;

import static workloads.Results.keep;
import static workloads.Results.rejects;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.text.AttributedCharacterIterator;
import java.text.AttributedString;
import java.text.ChoiceFormat;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.text.FieldPosition;
import java.text.MessageFormat;
import java.text.Normalizer;
import java.text.NumberFormat;
import java.text.ParseException;
import java.text.ParsePosition;
import java.text.SimpleDateFormat;
import java.text.StringCharacterIterator;
import java.util.Calendar;
import java.util.Date;
import java.util.Formatter;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.SimpleTimeZone;

/** Exercises java.text, with the dates and calendars that it works on. */
final class Formats {
    private Formats() {
    }

    static void run() throws ParseException {
        number(NumberFormat.getInstance());
        number(NumberFormat.getPercentInstance(Locale.US));
        number(decimalFormat());
        dates();
        messages();
        StringCharacterIterator letters = new StringCharacterIterator("iterate");
        keep(letters.first(), letters.next(), letters.last(), letters.previous(), letters.setIndex(3));
        letters.setText("again");
        keep(letters.current(), letters.getIndex(), letters.getEndIndex());
        AttributedString styled = new AttributedString("styled text");
        styled.addAttribute(AttributedCharacterIterator.Attribute.READING, new Item("aloud"), 0, 6);
        keep(styled.getIterator().getAttribute(AttributedCharacterIterator.Attribute.READING));
        keep(Normalizer.normalize("caf\u00e9", Normalizer.Form.NFD), Normalizer.normalize("tea", Normalizer.Form.NFC));
    }

    private static DecimalFormat decimalFormat() {
        DecimalFormatSymbols symbols = new DecimalFormatSymbols(Locale.US);
        symbols.setDecimalSeparator(',');
        symbols.setGroupingSeparator('.');
        DecimalFormat format = new DecimalFormat("0.0E0", symbols);
        keep(format.format(12_345.678));
        format.applyPattern("#,##0.00;(#)");
        format.setPositivePrefix("+");
        format.setNegativeSuffix(" owed)");
        format.setMaximumFractionDigits(3);
        format.setRoundingMode(RoundingMode.HALF_UP);
        keep(format.toPattern(), format.getPositivePrefix(), format.getNegativeSuffix(), format.getRoundingMode());
        keep(format.getDecimalFormatSymbols().getDecimalSeparator(), format.getMaximumFractionDigits());
        return format;
    }

    private static void number(NumberFormat format) throws ParseException {
        FieldPosition field = new FieldPosition(NumberFormat.INTEGER_FIELD);
        ParsePosition position = new ParsePosition(0);
        keep(format.format(1234.5678), format.format(-987_654L), format.format(new BigDecimal("19.995")));
        keep(format.format(0.25, new StringBuffer("share: "), field), field.getBeginIndex(), field.getEndIndex());
        keep(format.parse(format.format(42.5)), format.parse(format.format(700L), position), position.getIndex());
        rejects(ParseException.class, () -> format.parse("many"));
    }

    private static void dates() throws ParseException {
        SimpleDateFormat format = new SimpleDateFormat("EEE, d MMM yyyy 'at' HH:mm:ss.SSS", Locale.US);
        format.setTimeZone(new SimpleTimeZone(3_600_000, "Shop"));
        format.setLenient(false);
        Date date = new Date(1_234_567_890_123L);
        keep(format.format(date), format.parse("Mon, 4 May 2015 at 09:30:00.250").getTime(), format.toPattern());
        format.applyPattern("yyyy-MM-dd");
        keep(format.format(date, new StringBuffer("due "), new FieldPosition(0)), format.getTimeZone().getID());
        keep(format.parse("on 1999-12-31", new ParsePosition(3)).getTime());
        rejects(ParseException.class, () -> format.parse("1999-13-45"));
        Calendar calendar = new GregorianCalendar(2020, Calendar.FEBRUARY, 29);
        calendar.add(Calendar.YEAR, 1);
        calendar.set(Calendar.HOUR_OF_DAY, 14);
        keep(calendar.get(Calendar.DAY_OF_MONTH), calendar.getTime().after(date));
        calendar.setTime(date);
        date.setTime(86_400_000L);
        keep(calendar.getTimeInMillis(), date.toInstant().getEpochSecond());
    }

    private static void messages() throws ParseException {
        MessageFormat message = new MessageFormat("{0} ordered {1}");
        keep(message.format(new Object[] {"Ana", new Item("pear")}), List.of(message.parse("Bo ordered plums")));
        message.applyPattern("{0,number,integer} left");
        keep(message.toPattern(), message.format(new Object[] {1500}), MessageFormat.format("Hi {0}", new Item("fig")));
        ChoiceFormat choice = new ChoiceFormat(new double[] {0, 1, 2}, new String[] {"none", "one", "many"});
        keep(choice.format(1), choice.format(7.0), choice.parse("many"), choice.toPattern(), choice.getLimits());
        keep(new ChoiceFormat("0#empty|1#full").format(3));
        try (Formatter formatter = new Formatter(new StringBuilder("total: "), Locale.US)) {
            keep(formatter.format("%,d %s", 25_000, new Item("lime")).toString(), formatter.out(), formatter.locale());
        }
    }
}
