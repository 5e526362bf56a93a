<?xml version="1.0" encoding="UTF-8"?>
<!-- A move as lines for a terminal. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xsl:import href="common.xsl"/>
  <xsl:output method="text" encoding="UTF-8"/>

  <xsl:template match="/">
    <xsl:for-each select="$move/*">
      <!-- An interview would only repeat itself, so a question shows the answers so far only if rules added to them. -->
      <xsl:variable name="shown" select="not(self::request and responsetemplate//xs:all) or xml/*/*[@origin != 'user_specified']"/>
      <xsl:for-each select="xml/*[*][$shown]">
        <xsl:apply-templates select="." mode="sentence"/>
        <xsl:text>&#10;</xsl:text>
      </xsl:for-each>
      <xsl:for-each select="action">
        <xsl:text>  -> </xsl:text>
        <xsl:apply-templates select="." mode="sentence"/>
        <xsl:text>&#10;</xsl:text>
      </xsl:for-each>
      <xsl:for-each select="description/summary">
        <xsl:value-of select="."/>
        <xsl:apply-templates select="../parent::request" mode="choices"/>
        <xsl:text>&#10;</xsl:text>
      </xsl:for-each>
      <xsl:for-each select="description/rationale">
        <xsl:value-of select="concat(., '&#10;')"/>
      </xsl:for-each>
      <xsl:for-each select="description/suggestion | answerlist/answer">
        <xsl:value-of select="concat('  ', ., '&#10;')"/>
      </xsl:for-each>
    </xsl:for-each>
  </xsl:template>

  <xsl:template match="request" mode="choices">
    <xsl:variable name="field" select="responsetemplate//xs:all/xs:element[1]"/>
    <xsl:variable name="choices" select="$field//xs:enumeration/@value | $forms[current()/@type = 'task']/@name"/>
    <xsl:if test="@type = 'confirmation' or $field//@base = 'xs:boolean'"> [yes, no]</xsl:if>
    <xsl:if test="$field//@base = 'xs:date'"> [year-month-day]</xsl:if>
    <xsl:for-each select="$choices">
      <xsl:if test="position() = 1"> [</xsl:if>
      <xsl:choose>
        <xsl:when test="name() = 'name'">
          <xsl:value-of select="translate(., 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz')"/>
        </xsl:when>
        <xsl:otherwise><xsl:value-of select="."/></xsl:otherwise>
      </xsl:choose>
      <xsl:if test="position() != last()">, </xsl:if>
    </xsl:for-each>
    <xsl:if test="@type = 'task'">, help</xsl:if>
    <xsl:if test="$choices">]</xsl:if>
  </xsl:template>
</xsl:stylesheet>
