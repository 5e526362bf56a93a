<?xml version="1.0" encoding="UTF-8"?>
<!-- A move as a page of forms. It needs no script and no other file. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:dialog="urn:courteous:dialog"
                exclude-result-prefixes="xs dialog">
  <xsl:import href="common.xsl"/>
  <xsl:output method="html" encoding="UTF-8" doctype-system="about:legacy-compat" indent="yes"/>
  <xsl:param name="address" select="'/dialog'"/>

  <xsl:template match="/">
    <html lang="en">
      <head>
        <meta name="viewport" content="width=device-width, initial-scale=1"/>
        <title><xsl:value-of select="/dmml/profile/@title"/></title>
        <link rel="icon" href="data:,"/>
        <style>
          :root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
          body { max-width: 42rem; margin: 2rem auto; padding: 0 1rem }
          section, .opening { border: 1px solid #8886; border-radius: .5rem; margin: .75rem 0; padding: .5rem 1rem }
          .request { border: 2px solid #3b78d8 }
          .invalid, .refused, .failed, .undecided { border-left: .4rem solid #d0453a }
          .done { border-left: .4rem solid #2e9457 }
          label { display: block; margin: .6rem 0 }
          input, select { display: block; font: inherit; padding: .3rem; width: 100%; box-sizing: border-box }
          button { font: inherit; padding: .3rem .9rem; margin: .4rem .4rem .4rem 0 }
          summary { cursor: pointer }
          th { text-align: left; font-weight: normal; opacity: .75; padding-right: 1.5rem }
          caption { text-align: left; font-weight: bold }
          th::first-letter, caption::first-letter { text-transform: uppercase }
          .system_specified td { font-weight: bold }
          pre { overflow-x: auto; font-size: .8rem; line-height: 1.2 }
          p { margin: .5rem 0 }
          .opening { display: flex; flex-wrap: wrap; align-items: baseline; column-gap: 1rem }
          .opening > details[open] { flex-basis: 100% }
        </style>
      </head>
      <body>
        <main>
          <h1><xsl:value-of select="/dmml/profile/@title"/></h1>
          <xsl:apply-templates select="$move/*"/>
        </main>
        <xsl:choose>
          <xsl:when test="$closed"><a href="{$address}">Start again</a></xsl:when>
          <xsl:otherwise><xsl:call-template name="menu"/></xsl:otherwise>
        </xsl:choose>
      </body>
    </html>
  </xsl:template>

  <xsl:template match="move/*">
    <section class="{normalize-space(concat(name(), ' ', @type, ' ', @status))}">
      <xsl:if test="@status = 'invalid' or @status = 'failed'"><xsl:attribute name="role">alert</xsl:attribute></xsl:if>
      <xsl:apply-templates select="xml/*[*]"/>
      <xsl:for-each select="action">
        <p class="action"><code><xsl:apply-templates select="." mode="sentence"/></code></p>
      </xsl:for-each>
      <xsl:for-each select="description/summary[not(../../responsetemplate//xs:all)]"><p><xsl:value-of select="."/></p></xsl:for-each>
      <xsl:for-each select="description/rationale"><pre><xsl:value-of select="."/></pre></xsl:for-each>
      <xsl:for-each select="description[suggestion] | answerlist">
        <ul><xsl:for-each select="suggestion | answer"><li><xsl:value-of select="."/></li></xsl:for-each></ul>
      </xsl:for-each>
      <xsl:if test="xml and not($closed or @status = 'done') and (self::request or $request/@type = 'task')">
        <xsl:call-template name="reply"/>
      </xsl:if>
    </section>
  </xsl:template>

  <xsl:template match="xml/*">
    <table>
      <caption><xsl:call-template name="words"/></caption>
      <xsl:for-each select="*">
        <tr class="{@origin}">
          <th scope="row"><xsl:call-template name="words"/></th>
          <td><xsl:apply-templates select="." mode="value"/></td>
        </tr>
      </xsl:for-each>
    </table>
  </xsl:template>

  <!-- A blank input changes nothing. Enter presses the first button, so that one never confirms. -->
  <xsl:template name="reply">
    <xsl:variable name="asked" select="responsetemplate//xs:all/xs:element"/>
    <xsl:variable name="others" select="$forms[@name = local-name(current()/xml/*)]//xs:element[not(@name = $asked/@name)]"/>
    <form method="post" action="{$address}" class="reply">
      <xsl:call-template name="hidden"><xsl:with-param name="form" select="local-name(xml/*)"/></xsl:call-template>
      <input type="hidden" name="previous" value="{@id}"/>
      <xsl:apply-templates select="$asked"><xsl:with-param name="focus" select="true()"/></xsl:apply-templates>
      <xsl:if test="$asked"><button name="act" value="answer">Continue</button></xsl:if>
      <xsl:if test="$others">
        <details>
          <xsl:if test="@type = 'clarification'"><xsl:attribute name="open">open</xsl:attribute></xsl:if>
          <summary>Change an answer</summary>
          <xsl:apply-templates select="$others"/>
          <button name="act" value="answer">Change</button>
        </details>
      </xsl:if>
      <xsl:if test="@type = 'confirmation'">
        <button name="act" value="confirmed">Yes</button>
        <button name="act" value="rejected">No</button>
      </xsl:if>
    </form>
  </xsl:template>

  <xsl:template name="menu">
    <nav>
      <xsl:for-each select="$forms">
        <form method="post" action="{$address}" id="open-{@name}" class="opening">
          <xsl:call-template name="hidden"><xsl:with-param name="form" select="@name"/></xsl:call-template>
          <button name="act" value="open"><xsl:value-of select="xs:annotation"/></button>
          <xsl:if test=".//xs:element">
            <details>
              <summary>Fill it in yourself</summary>
              <xsl:apply-templates select=".//xs:element"/>
              <button name="act" value="open">Send</button>
            </details>
          </xsl:if>
        </form>
      </xsl:for-each>
      <form method="post" action="{$address}" id="commands">
        <xsl:call-template name="hidden"/>
        <button name="act" value="why">Why?</button>
        <button name="act" value="help">Help</button>
        <button name="act" value="cancel">Cancel</button>
        <button name="act" value="operator">Operator</button>
        <button name="act" value="exit">Exit</button>
      </form>
    </nav>
  </xsl:template>

  <xsl:template name="hidden">
    <xsl:param name="form"/>
    <input type="hidden" name="conversation" value="{$move/@conversation}"/>
    <input type="hidden" name="form" value="{$form}"/>
  </xsl:template>

  <xsl:template match="xs:element">
    <xsl:param name="focus"/>
    <xsl:variable name="base" select=".//@base"/>
    <xsl:variable name="chosen" select="not(@dialog:secret) and (.//xs:enumeration or $base = 'xs:boolean')"/>
    <label>
      <xsl:value-of select="xs:annotation"/>
      <xsl:element name="{normalize-space(substring('input select', 1 + 6 * $chosen, 6))}">
        <xsl:attribute name="name"><xsl:call-template name="posted"/></xsl:attribute>
        <xsl:if test="$focus and position() = 1"><xsl:attribute name="autofocus">autofocus</xsl:attribute></xsl:if>
        <xsl:choose>
          <xsl:when test="$chosen">
            <option value=""/>
            <xsl:if test="$base = 'xs:boolean'"><option>yes</option><option>no</option></xsl:if>
            <xsl:for-each select=".//xs:enumeration"><option><xsl:value-of select="@value"/></option></xsl:for-each>
          </xsl:when>
          <xsl:when test="@dialog:secret">
            <xsl:attribute name="type">password</xsl:attribute>
            <xsl:attribute name="autocomplete">off</xsl:attribute>
          </xsl:when>
          <xsl:when test="$base = 'xs:date'"><xsl:attribute name="type">date</xsl:attribute></xsl:when>
          <xsl:when test="$base != 'xs:string' and (.//xs:minInclusive | .//xs:minExclusive)/@value >= 0">
            <xsl:attribute name="inputmode">decimal</xsl:attribute>
          </xsl:when>
        </xsl:choose>
      </xsl:element>
    </label>
  </xsl:template>
</xsl:stylesheet>
